# The node for the examples jms, spring-boot, camel and poll_payloads.py.
inboxes:
  jms: { publish: false, sha256: false }
  orders: {}
outlets:
  workers: { type: queue, queue: false }
