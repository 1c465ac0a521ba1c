# Every message is archived. Some also go to a partner, and some to workers.
#
#   ./cloakroom serve --config examples/fan-out.yaml
#   ./cloakroom send -p region=eu orders.csv

outlets:
  archive:
    type: folder
    path: cloakroom-data/archive
    fileName: "{date}/{name}"
    ifExists: rename
    filter: "TRUE"

  partner:
    type: http
    url: "${PARTNER_URL:-http://127.0.0.1:9000}/in/{name}"
    filter: prop_region = 'eu' AND size < 1073741824
    retry: { for: 1m, delay: 2s }

  workers:
    type: queue
    queue: orders
    filter: name LIKE '%.csv'
    ackTimeout: 10m

rules:
  # The partner no longer wants the message. The archive's delivery is not affected.
  - { when: "outlet = 'partner' AND code = 'http-410'", then: terminate }
  # Retry up to five times. After that, the delivery stays suspended until an operator acts.
  - { when: "category = 'transient' AND retries < 5", then: retry, after: 10m }
