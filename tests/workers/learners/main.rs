use std::{fs, io};

fn main() {
    fs::write("write/note", fs::read_to_string("read/note").unwrap() + "+").unwrap();
    for line in io::stdin().lines() {
        if line.unwrap() == "go" {
            println!("go");
        }
    }
}
