# Every node uses this same file.
node: "${NODE}"
data: /var/lib/cloakroom
central: true
http: { listen: "0.0.0.0:8750", behindTlsProxy: true, publicUrl: "https://localhost:8750" }
database: { url: "jdbc:postgresql://db/cloakroom", user: cloakroom, password: "${DB_PASSWORD}" }
broker: { url: "tcp://mq:61616", user: cloakroom, password: "${MQ_PASSWORD}" }
stores:
  disk: { type: folder, path: /srv/staging }

# These settings apply until the first `cloakroom config apply`.
outlets:
  out: { type: folder, path: /srv/out, ifExists: rename }
tokens:
  admin: { secrets: ["${CLOAKROOM_TOKEN}"], allow: [admin] }
