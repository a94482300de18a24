openapi: 3.1.0
info: {title: Shop, version: "1"}
servers: [{url: "https://shop.example/v1/"}]
paths:
  /ping:
    get: {operationId: ping, summary: T., responses: &done {"204": {description: Done.}}}
  /orders/{id}:
    get:
      operationId: find
      summary: T.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: id, in: query, schema: {type: string}}
        - {name: tags, in: query, style: pipeDelimited, explode: false, schema: {type: array, items: {type: string}}}
        - {name: X-Trace, in: header, schema: {type: string}}
        - {name: session, in: cookie, schema: {type: string}}
        - {name: filter, in: query, content: {application/json: {schema: &item {type: object, properties: {a: {type: string}}}}}}
      responses: {"200": {description: It., content: {application/vnd.shop+json: {schema: *item}}}}
  /orders:
    patch: {operationId: send, summary: T., requestBody: {content: {application/merge-patch+json: {schema: *item}}}, responses: *done}
    post: {operationId: post, summary: T., requestBody: {content: {application/x-www-form-urlencoded: {schema: *item}}}, responses: *done}
    put:
      operationId: styled
      summary: T.
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, properties: {tags: {type: array, items: {type: string}}, item: *item}}
            encoding: {tags: {style: form, explode: false}, item: {style: deepObject, explode: true}}
      responses: *done
