/* The API's page: Swagger UI, which django-ninja ships, following the site's theme. */
const domNode = document.getElementById("api");
const root = document.documentElement;

function followTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.classList.toggle("dark-mode", dark);
}

addEventListener("themechange", followTheme);
followTheme();
SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: -1,
  validatorUrl: null, // It would send the schema's address to another host.
});
