# Any of Nodekeel's settings. Write a list as text with commas.
nodekeel:
  provider:
    name: acme
    folder: pools

server:
  address: 127.0.0.1
management:
  endpoints.web.exposure.include: health,metrics
  endpoint.health.show-details: always
