# Delivers orders to a partner's API within its limits, and tells the operator when something is wrong.
inboxes:
  orders:
    steps:
      - { type: promote, xml: { customer: "/order/customer/@id", order: "/order/@number" } }
    expect:
      - { name: acme-daily, filter: "sender = 'acme'", by: "06:00", days: [mon, tue, wed, thu, fri], timeZone: Europe/Berlin }
outlets:
  api:
    type: http
    url: "${PARTNER_URL:-http://127.0.0.1:8080}/orders/{name}"
    filter: "TRUE"
    rate: { deliveries: 2/s, bytes: 10MiB/s }
    window: { from: "05:00", to: "22:00", timeZone: Europe/Berlin }
    orderBy: prop_customer
  too-large: { type: folder, path: too-large, filter: "FALSE" }
rules:
  - { when: "code = 'http-413'", then: redirect, to: too-large }
alerts:
  ops: { email: ops@example.org, smtp: "smtp://127.0.0.1:25", from: cloakroom@example.org }
