const domNode = document.getElementById("api");
SwaggerUIBundle({ domNode, url: domNode.dataset.document, validatorUrl: null, defaultModelsExpandDepth: 0 });
