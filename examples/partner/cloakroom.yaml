# A partner uploads orders.zip.pgp by SFTP. Each order goes to its customer's destination. See docs/how-to/partners.md.
sftp:
  listen: "127.0.0.1:${SFTP_PORT:-2222}"

tokens:
  acme: { sshKeys: [keys/acme_ssh.pub], allow: ["send:partners"] }
  admin: { secrets: ["${ADMIN_SECRET}"], allow: [admin] }

inboxes:
  partners:
    maxSize: 10GB
    steps:
      - { type: pgp-decrypt, key: keys/ours.asc, passphrase: "${PGP_PASS}", signers: [keys/acme.asc] }
      - { type: unzip }
      - { type: validate, xsd: orders.xsd }
      - { type: split, each: order }
      - { type: promote, xml: { customer: "/order/customer/@id" } }

outlets:
  shop:
    type: http
    filter: "prop_customer = 'shop'"
    url: "${API_URL}/orders/{prop_customer}/{name}"
    oauth2: { tokenUrl: "${API_URL}/token", clientId: cloakroom, clientSecret: "${API_SECRET}", scope: upload }
  lake:
    type: s3
    filter: "prop_customer = 'lake'"
    endpoint: "${S3_URL}"
    bucket: "${S3_BUCKET}"
    accessKey: "${S3_KEY}"
    secretKey: "${S3_SECRET}"
    key: "{yyyy}/{MM}/{name}"
  bank:
    type: sftp
    filter: "prop_customer = 'bank'"
    url: "${BANK_URL}"
    password: "${BANK_PASSWORD}"
    knownHosts: known_hosts
    ifExists: rename
    steps:
      - { type: pgp-encrypt, recipients: [keys/bank.asc], signWith: keys/ours.asc, passphrase: "${PGP_PASS}" }
