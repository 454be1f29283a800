// Swagger UI lists the routes, and tries them as the person who is logged in.

import { csrfHeader } from "../js/api.js";

const domNode = document.querySelector("#routes");
SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  defaultModelsExpandDepth: -1,
  validatorUrl: null,
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, ...csrfHeader() } }),
});

const dark = matchMedia("(prefers-color-scheme: dark)");
const follow = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", follow);
follow();
