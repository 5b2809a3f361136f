spring:
  kafka:
    properties:
      request.timeout.ms: 10000
    producer:
      acks: all
      properties:
        "[delivery.timeout.ms]": ${DELIVERY_TIMEOUT:120000}
        linger:
          ms: 20
---
spring:
  config:
    activate:
      on-profile: fast & !prod
  kafka:
    producer:
      acks: 1
