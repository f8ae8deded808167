const fs = require("fs");

fs.writeFileSync("write/note", fs.readFileSync("read/note") + "+");
require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => line === "go" && console.log("go"));
