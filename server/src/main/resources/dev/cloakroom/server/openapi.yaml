# Served as /openapi.json. WhenANodeIsMonitoredIT fails if this file and the server disagree.
openapi: 3.1.0
info:
  title: Cloakroom
  version: "1"
  description: >-
    Moves files of any size through a message broker without putting them in it. Later releases may add fields, states and
    codes, so ignore those that you do not know. A node without tokens needs no authentication.
servers: [{ url: . }]
security: [{ bearer: [] }, { basic: [] }]
tags:
  - { name: sending, description: Needs send:INBOX. }
  - { name: reading, description: Needs read. A sender can see its own messages and transactions. }
  - { name: operating, description: Needs operate. }
  - { name: consuming, description: "Polling for a placeholder, and its three URLs. They need consume:OUTLET." }
  - { name: references, description: "The claims of JMS messages on payloads. A sender needs send:INBOX, and a receiver needs receive:INBOX." }
  - { name: node, description: For supervisors and monitors. }
  - { name: backup, description: The calls that cloakroom backup makes. They need admin. }
  - { name: console, description: Only for the console. These can change in any release. }

paths:
  /v1/inboxes/{inbox}:
    parameters: [$ref: "#/components/parameters/inbox"]
    put:
      operationId: putUnnamed
      tags: [sending]
      summary: Upload a payload under the name in Content-Disposition, or the files of a form, all or none
      parameters: &terms
        - { name: Idempotency-Key, in: header, schema: { type: string }, description: An id that you choose. A repeated request returns the original message. }
        - { name: Cloakroom-Resume, in: header, schema: { type: boolean }, description: For a tus creation request. Continues the upload that has the same key. The sender must compare Cloakroom-Crc32c itself. }
        - { name: Repr-Digest, in: header, schema: { type: string }, description: "The file's digest, written as sha-256=:BASE64:. It is checked before the commit." }
        - { name: Content-Digest, in: header, schema: { type: string }, description: The digest of this request's body. It has the same format as Repr-Digest. }
        - { name: Content-Disposition, in: header, schema: { type: string }, description: The file name. It is used if the URL has none. }
        - { name: Cloakroom-Sender, in: header, schema: { type: string }, description: The sender's name in percent-encoded UTF-8. A token's name takes precedence. }
        - { name: Cloakroom-Transaction, in: header, schema: { type: string, format: uuid }, description: The transaction to join. }
        - { name: traceparent, in: header, schema: { type: string }, description: Passed on to placeholders and HTTP outlets. }
        - { name: tracestate, in: header, schema: { type: string }, description: Passed on with traceparent. }
        - { name: Cloakroom-Parent, in: header, schema: { type: string, format: uuid }, description: The message that this one was made from. }
      description: &properties Each header Cloakroom-Property-KEY is a property to route by, in percent-encoded UTF-8.
      requestBody: &payloadOrForm
        content:
          "*/*": { schema: { type: string, format: binary } }
          multipart/form-data: { schema: { type: object, additionalProperties: { type: string, format: binary } } }
      responses: &uploaded
        "200": { $ref: "#/components/responses/Repeated" }
        "201": { $ref: "#/components/responses/Accepted" }
        "202": { $ref: "#/components/responses/Joined" }
        default: &problem { $ref: "#/components/responses/Problem" }
    post:
      operationId: postUnnamed
      tags: [sending]
      summary: Same as PUT. With Tus-Resumable it starts a tus 1.0.0 upload, and returns 201 with its Location and no body
      description: *properties
      parameters: *terms
      requestBody: *payloadOrForm
      responses: *uploaded
    options:
      operationId: describeInbox
      tags: [sending]
      summary: Get the inbox's size limit in Tus-Max-Size, and the supported tus extensions
      responses: &noContent { "204": { description: Done. }, default: *problem }
  /v1/inboxes/{inbox}/{name}:
    parameters:
      - $ref: "#/components/parameters/inbox"
      - { name: name, in: path, required: true, schema: { type: string } }
    put:
      operationId: upload
      tags: [sending]
      summary: Upload the body, byte for byte
      description: *properties
      parameters: *terms
      requestBody: &payload { content: { "*/*": { schema: { type: string, format: binary } } } }
      responses: *uploaded
    post:
      operationId: postNamed
      tags: [sending]
      summary: Same as PUT. With Tus-Resumable it starts a tus 1.0.0 upload
      description: *properties
      parameters: *terms
      requestBody: *payload
      responses: *uploaded
    options: { operationId: describeInboxByName, tags: [sending], summary: Same as OPTIONS on the inbox, responses: *noContent }
  /v1/uploads/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
      - { name: Tus-Resumable, in: header, required: true, schema: { type: string, const: 1.0.0 } }
    head:
      operationId: findUpload
      tags: [sending]
      summary: Get the progress of a tus upload
      responses:
        "200": &standing
          description: The offset equals the length only when the upload is committed, or is waiting for its transaction.
          headers:
            Upload-Offset: { schema: { type: integer, format: int64 } }
            Cloakroom-Crc32c: { schema: { type: string }, description: The CRC32C of the bytes before the offset. }
        default: *problem
    patch:
      operationId: appendToUpload
      tags: [sending]
      summary: Append bytes. The request with the last byte commits the upload
      parameters:
        - { name: Upload-Offset, in: header, required: true, schema: { type: integer, format: int64 } }
        - { name: Upload-Checksum, in: header, schema: { type: string } }
      requestBody: { content: { application/offset+octet-stream: { schema: { type: string, format: binary } } } }
      responses: { "204": *standing, default: *problem }
    delete:
      operationId: giveUpUpload
      tags: [sending]
      summary: Abort an upload
      parameters:
        - { name: Cloakroom-Expected-Offset, in: header, schema: { type: integer, format: int64 }, description: The request fails unless the upload is unfinished and at this offset. }
      responses: *noContent
    options: { operationId: describeUpload, tags: [sending], summary: Get the supported tus extensions, responses: *noContent }
    post:
      operationId: overrideByPost
      tags: [sending]
      summary: &override Run the method in X-HTTP-Method-Override, for clients that cannot send it
      parameters: &method
        - { name: X-HTTP-Method-Override, in: header, required: true, schema: { type: string, enum: [HEAD, PATCH, DELETE, OPTIONS] } }
      responses: &overridden { "200": *standing, "204": { description: Same as for that method. }, default: *problem }
    put: { operationId: overrideByPut, tags: [sending], summary: *override, parameters: *method, responses: *overridden }
    get: { operationId: overrideByGet, tags: [sending], summary: *override, parameters: *method, responses: *overridden }

  /v1/transactions:
    post:
      operationId: openTransaction
      tags: [sending]
      summary: Open a transaction, or return the unsettled one with the same xid
      requestBody:
        content:
          application/json:
            schema: { type: object, properties: { xid: { type: string }, idleTimeout: { type: string, default: 24h } } }
      responses: { "201": { $ref: "#/components/responses/Transaction" }, default: *problem }
    get:
      operationId: listTransactions
      tags: [reading]
      summary: List transactions, newest first
      parameters:
        - { name: state, in: query, schema: { type: string, enum: [open, prepared, committed, rolled-back] } }
        - { name: xid, in: query, schema: { type: string } }
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200": { description: A page., content: { application/json: { schema: { $ref: "#/components/schemas/TransactionPage" } } } }
        default: *problem
  /v1/transactions/{id}:
    parameters: &id [$ref: "#/components/parameters/id"]
    get:
      operationId: showTransaction
      tags: [reading]
      summary: Get a transaction
      responses: &transaction { "200": { $ref: "#/components/responses/Transaction" }, default: *problem }
  /v1/transactions/{id}/prepare:
    parameters: *id
    post: { operationId: prepare, tags: [sending], summary: Prepare a transaction so that its commit will succeed, responses: *transaction }
  /v1/transactions/{id}/commit:
    parameters: *id
    post:
      operationId: commit
      tags: [sending]
      summary: Commit a transaction, which turns all its uploads into messages
      parameters: &confirm [$ref: "#/components/parameters/confirm"]
      responses: *transaction
  /v1/transactions/{id}/rollback:
    parameters: *id
    post: { operationId: rollback, tags: [sending], summary: Roll back a transaction and delete its uploads, parameters: *confirm, responses: *transaction }

  /v1/messages:
    get:
      operationId: listMessages
      tags: [reading]
      summary: List the messages that match all criteria, newest first
      parameters:
        - { name: state, in: query, schema: { type: string, enum: [pending, suspended, delivered, terminated, held] } }
        - { name: inbox, in: query, schema: { type: string } }
        - { name: name, in: query, schema: { type: string } }
        - { name: sender, in: query, schema: { type: string } }
        - { name: batch, in: query, schema: { type: string, format: uuid }, description: Only messages that were committed under this id. }
        - { name: parent, in: query, schema: { type: string, format: uuid }, description: Only messages that were made from this one. }
        - { name: prop_KEY, in: query, schema: { type: string }, description: The property KEY has exactly this value. Up to 8 keys can be given. }
        - { name: propertyValue, in: query, schema: { type: string }, description: Any property has exactly this value. }
        - { name: nameContains, in: query, schema: { type: string }, description: Case-insensitive. }
        - { name: senderContains, in: query, schema: { type: string }, description: Case-insensitive. }
        - { name: idContains, in: query, schema: { type: string } }
        - { name: since, in: query, schema: { type: string, format: date-time }, description: Received at or after this time. }
        - { name: until, in: query, schema: { type: string, format: date-time }, description: Received before this time. }
        - { name: store, in: query, schema: { type: string }, description: Only messages whose payload is staged in this store. }
        - $ref: "#/components/parameters/outlet"
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200": { description: A page., content: { application/json: { schema: { $ref: "#/components/schemas/MessagePage" } } } }
        default: *problem
  /v1/messages/{id}:
    parameters: *id
    get:
      operationId: showMessage
      tags: [reading]
      summary: Get a message
      parameters:
        - { name: wait, in: query, schema: { type: string, examples: [30s] }, description: How long to wait for the message to leave the state pending. }
      responses: &message { "200": { $ref: "#/components/responses/Message" }, default: *problem }
  /v1/messages/{id}/payload:
    parameters: *id
    get:
      operationId: download
      tags: [sending]
      summary: Download a staged payload. Only its sender or an admin may
      parameters: &range
        - { name: Range, in: header, schema: { type: string } }
        - { name: If-Range, in: header, schema: { type: string } }
      responses: &bytes
        "200": { $ref: "#/components/responses/Payload" }
        "206": { $ref: "#/components/responses/Payload" }
        default: *problem
    head: { operationId: describePayload, tags: [sending], summary: Get the payload's headers, responses: *bytes }
  /v1/messages/{id}/retry:
    parameters: *id
    post:
      operationId: retry
      tags: [operating]
      summary: Retry a message's unsettled deliveries now, or route it again if it has no deliveries
      parameters:
        - $ref: "#/components/parameters/outlet"
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/dryRun"
      responses: *message
  /v1/messages/{id}/terminate:
    parameters: *id
    post:
      operationId: terminate
      tags: [operating]
      summary: Terminate a message's unsettled deliveries. A payload with no other claim is deleted permanently
      parameters:
        - $ref: "#/components/parameters/outlet"
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/dryRun"
        - $ref: "#/components/parameters/confirm"
      responses: *message
  /v1/messages/{id}/terminate/preview:
    parameters: *id
    get:
      operationId: previewTerminate
      tags: [operating]
      summary: Preview the effect of terminating a message
      parameters: [$ref: "#/components/parameters/outlet", $ref: "#/components/parameters/code"]
      responses: &preview
        "200": { description: The effect., content: { application/json: { schema: { $ref: "#/components/schemas/TerminationPreview" } } } }
        default: *problem
  /v1/messages/{id}/resend:
    parameters: *id
    post:
      operationId: resend
      tags: [operating]
      summary: Deliver a staged payload again
      parameters: [$ref: "#/components/parameters/outlet"]
      responses: *message
  /v1/messages/{id}/redirect:
    parameters: *id
    post:
      operationId: redirect
      tags: [operating]
      summary: End one unsettled delivery, and create one for another outlet in the same transaction
      parameters:
        - &to { name: to, in: query, required: true, schema: { type: string }, description: The outlet that delivers instead. }
        - $ref: "#/components/parameters/outlet"
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/dryRun"
      responses: *message
  /v1/suspended/retry:
    post:
      operationId: retryAll
      tags: [operating]
      summary: Retry all matching suspended deliveries
      parameters:
        - $ref: "#/components/parameters/outlet"
        - $ref: "#/components/parameters/code"
        - &before { name: before, in: query, schema: { type: string, format: date-time }, description: Excludes deliveries that were suspended after this time. }
        - $ref: "#/components/parameters/dryRun"
      responses: &tally
        "200": { description: The totals of the affected deliveries., content: { application/json: { schema: { $ref: "#/components/schemas/Tally" } } } }
        default: *problem
  /v1/suspended/redirect:
    post:
      operationId: redirectAll
      tags: [operating]
      summary: Redirect all matching suspended deliveries
      parameters:
        - *to
        - $ref: "#/components/parameters/outlet"
        - $ref: "#/components/parameters/code"
        - *before
        - $ref: "#/components/parameters/dryRun"
      responses: *tally
  /v1/suspended/terminate:
    post:
      operationId: terminateAll
      tags: [operating]
      summary: Terminate all matching suspended deliveries. Payloads with no other claim are deleted permanently
      parameters:
        - $ref: "#/components/parameters/outlet"
        - $ref: "#/components/parameters/code"
        - *before
        - $ref: "#/components/parameters/dryRun"
        - $ref: "#/components/parameters/confirm"
      responses: *tally
  /v1/suspended/terminate/preview:
    get:
      operationId: previewTerminateAll
      tags: [operating]
      summary: Preview the effect of terminating all matching suspended deliveries
      parameters: [$ref: "#/components/parameters/outlet", $ref: "#/components/parameters/code", *before]
      responses: *preview
  /v1/names:
    get:
      operationId: names
      tags: [reading]
      summary: List the inboxes, the outlets and the paused outlets
      responses:
        "200": { description: The names., content: { application/json: { schema: { $ref: "#/components/schemas/ConfiguredNames" } } } }
        default: *problem
  /v1/outlets/{outlet}/pause:
    parameters: &outlet [{ name: outlet, in: path, required: true, schema: { type: string } }]
    post:
      operationId: pause
      tags: [operating]
      summary: Pause an outlet. It starts no new attempts, and stays paused after a restart
      responses: &valve
        "200": { description: The current state., content: { application/json: { schema: { $ref: "#/components/schemas/Valve" } } } }
        default: *problem
  /v1/outlets/{outlet}/resume:
    parameters: *outlet
    post: { operationId: resume, tags: [operating], summary: Resume a paused outlet, responses: *valve }
  /v1/outlets/{outlet}/test:
    parameters: *outlet
    post:
      operationId: testOutlet
      tags: [operating]
      summary: Check an outlet's connection, login and write access, without delivering anything
      responses:
        "200":
          description: The test has run.
          content:
            application/json:
              schema:
                type: object
                required: [outlet, passed, code, detail]
                properties:
                  outlet: { type: string }
                  passed: { type: boolean }
                  code: { type: [string, "null"], description: The error code that a delivery would get. }
                  detail: { type: string }
        default: *problem

  /v1/references:
    get:
      operationId: listReferences
      tags: [references]
      summary: List the references that keep a payload. Without read, only those that the token has added
      parameters:
        - { name: unfinished, in: query, schema: { type: boolean }, description: Only those that are sending or received. }
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200": { description: A page., content: { application/json: { schema: { $ref: "#/components/schemas/ReferencePage" } } } }
        default: *problem
  /v1/references/{id}:
    parameters: *id
    get:
      operationId: showReference
      tags: [references]
      summary: Get a reference
      responses: &reference
        "200": { description: The reference in its current state. Every step is safe to repeat., content: { application/json: { schema: { $ref: "#/components/schemas/Reference" } } } }
        default: *problem
    post:
      operationId: addReference
      tags: [references]
      summary: Add a reference under a random id of your choice, before you send its message
      parameters:
        - { name: upload, in: query, schema: { type: string, format: uuid }, description: An open transaction with one upload. It is committed together with the reference. }
        - { name: copyOf, in: query, schema: { type: string, format: uuid }, description: Instead of upload. A reference whose payload the new one shares. }
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [destination]
              properties:
                destination: { type: string }
                lifetimeMillis: { type: [integer, "null"], format: int64, description: How long after the send the reference expires. }
                shared: { type: boolean, description: Only its lifetime ends the reference. }
                mayBeDropped: { type: boolean, description: The broker may drop the message. Without a lifetime it stays unfinished until it is released. }
                transaction: { type: [string, "null"], format: uuid, description: An open transaction whose outcome confirms or cancels the reference. }
      responses: *reference
  /v1/references/{id}/confirm:
    parameters: *id
    post:
      operationId: confirmReference
      tags: [references]
      summary: Report that the broker has the message
      responses: *reference
  /v1/references/{id}/cancel:
    parameters: *id
    post:
      operationId: cancelReference
      tags: [references]
      summary: Report that the message was certainly not sent
      responses: *reference
  /v1/references/{id}/receive:
    parameters: *id
    post:
      operationId: receiveReference
      tags: [references]
      summary: Report that the message was received, before you acknowledge it
      parameters:
        - &receipt { name: receipt, in: query, required: true, schema: { type: string, format: uuid }, description: A random id for this receipt. }
      responses: *reference
  /v1/references/{id}/return:
    parameters: *id
    post:
      operationId: returnReference
      tags: [references]
      summary: Report that the received message is back on the broker
      parameters: [*receipt]
      responses: *reference
  /v1/references/{id}/release:
    parameters: *id
    post:
      operationId: releaseReference
      tags: [references]
      summary: Report that the message is acknowledged, and that its payload is no longer needed
      parameters:
        - *receipt
        - { name: delay, in: query, schema: { type: string, examples: [10s] }, description: How much longer the payload is kept. }
        - { name: transaction, in: query, schema: { type: string, format: uuid }, description: The release waits for this transaction's commit. }
      responses: *reference
  /v1/references/{id}/keep:
    parameters: *id
    post:
      operationId: keepReference
      tags: [operating]
      summary: Record that the broker has the message of an unfinished reference
      parameters: [$ref: "#/components/parameters/confirm"]
      responses: *reference
  /v1/references/{id}/terminate:
    parameters: *id
    post:
      operationId: terminateReference
      tags: [operating]
      summary: End a reference. A payload with no other reference is deleted permanently
      parameters: [$ref: "#/components/parameters/confirm"]
      responses: *reference
  /v1/references/{id}/payload:
    parameters: *id
    get: { operationId: downloadReference, tags: [references], summary: Download the payload of a reference, parameters: *range, responses: *bytes }

  /v1/outlets/{outlet}/next:
    parameters: *outlet
    post:
      operationId: next
      tags: [consuming]
      summary: Take the next placeholder of a queue outlet. It comes back unless its payload is requested within 30 seconds
      parameters:
        - { name: wait, in: query, schema: { type: string, examples: [30s] }, description: How long to wait for a placeholder. The maximum is 5 minutes. }
        - { name: ackTimeout, in: query, schema: { type: string, examples: [45s] }, description: A shorter ackTimeout than the outlet's. }
      responses:
        "200": { description: A placeholder., content: { application/cloudevents+json: { schema: { type: object } } } }
        "204": { description: None has arrived. }
        default: *problem
  /v1/attempts/{turn}/payload:
    parameters: &turn [{ name: turn, in: path, required: true, schema: { type: string }, description: An opaque id of the attempt. }]
    get: { operationId: fetch, tags: [consuming], summary: Download the payload from the placeholder's dataref, parameters: *range, responses: *bytes }
    head: { operationId: keepAlive, tags: [consuming], summary: Restart the ackTimeout, responses: *bytes }
  /v1/attempts/{turn}/ack:
    parameters: *turn
    post: { operationId: ack, tags: [consuming], summary: Report that the delivery succeeded, responses: *noContent }
  /v1/attempts/{turn}/nack:
    parameters: *turn
    post:
      operationId: nack
      tags: [consuming]
      summary: Report that the attempt failed
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                code: { type: string, default: consumer-nack }
                category: { type: string, enum: [transient, permanent], default: transient }
                description: { type: string }
      responses: *noContent

  /v1/events:
    get:
      operationId: readEvents
      tags: [reading]
      summary: Read a page of the journal, oldest first. With Accept text/event-stream, follow it live
      parameters:
        - { name: topic, in: query, schema: { type: string }, description: A * matches any text. }
        - { name: message, in: query, schema: { type: string, format: uuid } }
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
        - { name: last, in: query, schema: { type: integer, minimum: 1, maximum: 1000 }, description: Starts this many events before the end. }
        - { name: Last-Event-ID, in: header, schema: { type: string } }
      responses:
        "200":
          description: Events.
          content:
            application/json: { schema: { $ref: "#/components/schemas/EventPage" } }
            text/event-stream: { schema: { type: string } }
        default: *problem
    post:
      operationId: addEvents
      tags: [node]
      summary: Add one event, or several with one on each line, all or none. Needs log
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/NewEvent" } }
          application/x-ndjson: { schema: { type: string } }
      responses:
        "202":
          description: The events are stored.
          content: { application/json: { schema: { type: object, required: [count], properties: { count: { type: integer } } } } }
        default: *problem
  /v1/trace/on:
    post:
      operationId: traceOn
      tags: [operating]
      summary: Switch on detailed tracing in the journal for this node, until it restarts
      responses: &tracing
        "200": { description: The current state., content: { application/json: { schema: { $ref: "#/components/schemas/Tracing" } } } }
        default: *problem
  /v1/trace/off:
    post: { operationId: traceOff, tags: [operating], summary: Switch off detailed tracing, responses: *tracing }

  /v1/status:
    get:
      operationId: status
      tags: [reading]
      summary: Get the usage of stores, the backlog of outlets and the suspended deliveries
      responses:
        "200": { description: The current state., content: { application/json: { schema: { $ref: "#/components/schemas/Status" } } } }
        default: *problem
  /v1/alerts:
    get:
      operationId: listAlerts
      tags: [reading]
      summary: List the alerts that are firing, oldest first
      responses:
        "200":
          description: The alerts.
          content:
            application/json:
              schema: { type: object, required: [items], properties: { items: { type: array, items: { $ref: "#/components/schemas/Alert" } } } }
        default: *problem
  /v1/alerts/{name}/test:
    parameters: [{ name: name, in: path, required: true, schema: { type: string } }]
    post:
      operationId: testAlertReceiver
      tags: [operating]
      summary: Send a sample alert to a receiver
      responses:
        "200":
          description: The test has run.
          content:
            application/json:
              schema:
                type: object
                required: [receiver, passed, detail]
                properties: { receiver: { type: string }, passed: { type: boolean }, detail: { type: string } }
        default: *problem
  /v1/expectations:
    get:
      operationId: listExpectedFiles
      tags: [reading]
      summary: List the files that inboxes expect
      responses:
        "200":
          description: The expected files.
          content:
            application/json:
              schema: { type: object, required: [items], properties: { items: { type: array, items: { $ref: "#/components/schemas/ExpectedFile" } } } }
        default: *problem
  /v1/check:
    get:
      operationId: check
      tags: [reading]
      summary: Check the catalog, stores, queues and transaction log against each other
      parameters: &deep [{ name: deep, in: query, schema: { type: boolean }, description: Also reads every payload. }]
      responses: &report
        "200": { description: The findings., content: { application/json: { schema: { $ref: "#/components/schemas/CheckReport" } } } }
        default: *problem
  /v1/check/repair:
    post:
      operationId: repair
      tags: [node]
      summary: Restore messages that the queues have lost, and then run the check. Needs admin
      parameters: *deep
      responses: *report
  /v1/audit:
    get:
      operationId: listAuditEvents
      tags: [reading]
      summary: List the audit log, oldest first
      parameters:
        - { name: since, in: query, schema: { $ref: "#/components/schemas/Time" } }
        - { name: actor, in: query, schema: { type: string }, description: A token's or a person's name. }
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Event" } }
                  next: { type: [string, "null"] }
        default: *problem
  /v1/erasures:
    post:
      operationId: erase
      tags: [node]
      summary: Delete the payloads of the matching messages, and remove their details. Needs admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              description: It needs a sender or a property.
              properties:
                sender: { type: [string, "null"] }
                properties: { type: object, additionalProperties: { type: string } }
                dryRun: { type: boolean }
      responses:
        "200":
          description: What was erased, or would be.
          content:
            application/json:
              schema:
                type: object
                required: [dryRun, messages, payloads, bytes, deliveries, events, uploads, undeletedPayloads, skipped, notReached]
                properties:
                  dryRun: { type: boolean }
                  messages: { $ref: "#/components/schemas/Count" }
                  payloads: { $ref: "#/components/schemas/Count" }
                  bytes: { $ref: "#/components/schemas/Count" }
                  deliveries: { $ref: "#/components/schemas/Count" }
                  events: { $ref: "#/components/schemas/Count" }
                  uploads: { $ref: "#/components/schemas/Count" }
                  undeletedPayloads: { type: integer, format: int64, description: Payloads that a running backup or a store's outage still holds. }
                  skipped: { type: integer, format: int64, description: Messages and uploads that a client's transaction holds. }
                  notReached: { type: array, items: { type: string }, description: A sentence for each place that may still have a copy. }
        default: *problem
  /v1/backups:
    post:
      operationId: beginBackup
      tags: [backup]
      summary: Begin a backup, which holds payloads until it ends or is idle for ten minutes
      responses:
        "201":
          description: The running backup.
          content:
            application/json:
              schema:
                type: object
                required: [id, installation, startedAt]
                properties:
                  id: { $ref: "#/components/schemas/Id" }
                  installation: { type: string }
                  startedAt: { $ref: "#/components/schemas/Time" }
        default: *problem
  /v1/backups/{id}/catalog:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: backupCatalog
      tags: [backup]
      summary: Take the backup's snapshot of the catalog. It can be read only once
      responses:
        "200": { description: A ZIP file. Its entry payloads.jsonl lists the payloads., content: { application/zip: {} } }
        default: *problem
  /v1/backups/{id}/payloads/{payload}:
    parameters:
      - $ref: "#/components/parameters/id"
      - { name: payload, in: path, required: true, schema: { type: string, format: uuid } }
    get:
      operationId: backupPayload
      tags: [backup]
      summary: Get a payload as it is stored, which may be encrypted. A damaged one is cut off
      parameters:
        - { name: size, in: query, required: true, schema: { type: integer, format: int64 }, description: From the list of payloads. }
        - { name: crc32c, in: query, required: true, schema: { type: string }, description: From the list of payloads. }
        - { name: verifyOnly, in: query, schema: { type: boolean }, description: "Sends no bytes, so that damage is reported as an error." }
      responses:
        "200": { description: The stored bytes., content: { application/octet-stream: {} } }
        default: *problem
  /v1/backups/{id}/finish:
    parameters: [$ref: "#/components/parameters/id"]
    post: { operationId: finishBackup, tags: [backup], summary: End a backup that has been copied, responses: *noContent }
  /v1/backups/{id}/cancel:
    parameters: [$ref: "#/components/parameters/id"]
    post: { operationId: cancelBackup, tags: [backup], summary: End a backup that has failed, responses: *noContent }
  /v1/config:
    get:
      operationId: exportConfig
      tags: [node]
      summary: Get the central configuration as it was last applied. Needs admin
      responses:
        "200":
          description: The latest version.
          content:
            application/json:
              schema:
                type: object
                required: [version, appliedAt, appliedBy, yaml]
                properties:
                  version: { $ref: "#/components/schemas/Count" }
                  appliedAt: { $ref: "#/components/schemas/Time" }
                  appliedBy: { type: string }
                  yaml: { type: string }
        # The node's configuration is not central.
        "409": *problem
        default: *problem
    post:
      operationId: applyConfig
      tags: [node]
      summary: Store inboxes, outlets, rules and tokens for all nodes. Needs admin
      parameters: [{ name: dryRun, in: query, schema: { type: boolean }, description: Stores nothing. }]
      requestBody: { content: { application/yaml: { schema: { type: string } } } }
      responses:
        "200":
          description: The new version and its changes.
          content:
            application/json:
              schema:
                type: object
                required: [version, changes]
                properties:
                  version: { $ref: "#/components/schemas/Count" }
                  changes: { type: array, items: { type: string } }
        "409": *problem
        default: *problem
  /healthz:
    get:
      operationId: isAlive
      tags: [node]
      summary: Check whether the process is running
      security: []
      responses: &ok { "200": { description: "Yes.", content: { text/plain: { schema: { type: string } } } }, default: *problem }
    head: { operationId: isAliveByHead, tags: [node], summary: Same as GET, security: [], responses: *ok }
  /readyz:
    get: { operationId: isReady, tags: [node], summary: Check whether the node can accept uploads, security: [], responses: *ok }
    head: { operationId: isReadyByHead, tags: [node], summary: Same as GET, security: [], responses: *ok }
  /metrics:
    get:
      operationId: metrics
      tags: [reading]
      summary: Metrics for Prometheus
      responses: { "200": { description: The Prometheus text format., content: { text/plain: { schema: { type: string } } } }, default: *problem }
  /openapi.json:
    get:
      operationId: openApi
      tags: [node]
      summary: This document
      responses: &anyJson { "200": { description: An object., content: { application/json: { schema: { type: object } } } }, default: *problem }

  /:
    get:
      operationId: console
      tags: [console]
      summary: The console
      responses:
        "200": { description: The console's page., content: { text/html: { schema: { type: string } } } }
        "401": &login { description: The login page., content: { text/html: { schema: { type: string } } } }
    post:
      operationId: logIn
      tags: [console]
      summary: Log in with a token's secret, and get a session cookie
      security: []
      requestBody: { content: { application/x-www-form-urlencoded: { schema: { type: object, properties: { secret: { type: string } } } } } }
      responses: { "303": { description: A redirect to the console. }, "401": *login }
  /login:
    get:
      operationId: beginSingleSignOn
      tags: [console]
      summary: Begin a login at the OpenID provider
      security: []
      responses: &singleSignOn
        "303": { description: A redirect to the provider or to the console. }
        "401": *login
        # The node has no single sign-on.
        "404": *problem
  /login-callback:
    get: { operationId: finishSingleSignOn, tags: [console], summary: Where the OpenID provider returns to, security: [], responses: *singleSignOn }
  /logout:
    post: { operationId: logOut, tags: [console], summary: Log out and remove the session cookie, responses: *noContent }
  /console/files/{file}:
    parameters: [{ name: file, in: path, required: true, schema: { type: string } }]
    get:
      operationId: consoleFile
      tags: [console]
      summary: A script, a style sheet or an image
      responses: { "200": { description: The file., content: { "*/*": { schema: { type: string } } } }, default: *problem }
  /console/self:
    get: { operationId: self, tags: [console], summary: Get the caller's permissions, responses: *anyJson }
  /console/overview:
    get:
      operationId: overview
      tags: [console]
      summary: Get the data for the overview page
      parameters: [{ name: day, in: query, schema: { type: boolean } }]
      responses: *anyJson
  /console/underway:
    get: { operationId: underway, tags: [console], summary: Unfinished uploads and transactions in doubt, responses: *anyJson }

components:
  securitySchemes:
    bearer: { type: http, scheme: bearer, description: "A token's secret, or a JWT of the OpenID provider." }
    basic: { type: http, scheme: basic, description: A token's name and secret. }

  parameters:
    inbox: { name: inbox, in: path, required: true, schema: { type: string } }
    id: { name: id, in: path, required: true, schema: { type: string, format: uuid } }
    outlet: { name: outlet, in: query, schema: { type: string }, description: Only deliveries to this outlet. }
    code: { name: code, in: query, schema: { type: string }, description: Only deliveries whose latest error has this code. }
    dryRun: { name: dryRun, in: query, schema: { type: boolean }, description: Changes nothing. }
    confirm: { name: confirm, in: query, schema: { type: string }, description: The confirmation of a preview or a transaction. The request is refused if its effect has changed since. }
    limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
    after: { name: after, in: query, schema: { type: string }, description: The cursor of an earlier page. }

  responses:
    Problem:
      description: An error in the format of RFC 9457.
      content: { application/problem+json: { schema: { $ref: "#/components/schemas/Problem" } } }
    Message:
      description: The message in its current state.
      content: { application/json: { schema: { $ref: "#/components/schemas/Message" } } }
    Accepted:
      description: The upload is on stable storage. For a form, the response has a list in items.
      headers: { Location: { schema: { type: string } } }
      content: &oneOrMany
        application/json:
          schema:
            oneOf:
              - $ref: "#/components/schemas/Message"
              - { type: object, required: [items], properties: { items: { type: array, items: { $ref: "#/components/schemas/Message" } } } }
    Repeated: { description: The upload was already accepted under this key., content: *oneOrMany }
    Joined:
      description: The upload is waiting for its transaction, and its message will have this id. For a form, the response has a list in items.
      content:
        application/json:
          schema:
            oneOf:
              - $ref: "#/components/schemas/Promise"
              - { type: object, required: [items], properties: { items: { type: array, items: { $ref: "#/components/schemas/Promise" } } } }
    Transaction:
      description: The transaction in its current state. Every step is safe to repeat.
      content: { application/json: { schema: { $ref: "#/components/schemas/Transaction" } } }
    Payload:
      description: The bytes. A whole payload that fails its checksum is cut off before its end.
      headers: { ETag: { schema: { type: string } }, Repr-Digest: { schema: { type: string } } }
      content: { "*/*": { schema: { type: string, format: binary } } }

  schemas:
    Id: { type: string, format: uuid }
    Count: { type: integer, format: int64 }
    Time: { type: string, format: date-time }
    Promise: { type: object, required: [id], properties: { id: { $ref: "#/components/schemas/Id" } } }
    Message:
      type: object
      required: [id, inbox, name, sender, size, sha256, crc32c, contentType, properties, batch, receivedAt, state, staged, error, deliveries, parent]
      properties:
        id: { $ref: "#/components/schemas/Id" }
        inbox: { type: string }
        name: { type: string }
        sender: { type: [string, "null"] }
        size: { $ref: "#/components/schemas/Count" }
        sha256: { type: [string, "null"], description: In hexadecimal. It is null if the inbox does not compute SHA-256. }
        crc32c: { type: string }
        contentType: { type: string }
        properties: { type: object, additionalProperties: { type: string } }
        batch: { $ref: "#/components/schemas/Id", description: Shared by messages that were committed together. }
        parent: { type: [string, "null"], format: uuid, description: The message that this one was made from. }
        receivedAt: { $ref: "#/components/schemas/Time" }
        state: { type: string, examples: [suspended, pending, terminated, delivered, held] }
        staged: { type: boolean, description: Whether the payload is still held. }
        error: { $ref: "#/components/schemas/DeliveryError" }
        deliveries: { type: array, items: { $ref: "#/components/schemas/Delivery" } }
    Delivery:
      type: object
      required: [id, outlet, state, attempts, retries, nextAttemptAt, error, waitingFor, waitingUntil, blockedBy, redirectedTo, answer]
      properties:
        id: { $ref: "#/components/schemas/Id", description: The same for every attempt. }
        outlet: { type: string }
        state: { type: string, examples: [suspended, pending, terminated, delivered] }
        attempts: { type: integer }
        retries: { type: integer, description: The number of retries by rules since an operator last acted. }
        nextAttemptAt: { type: [string, "null"], format: date-time }
        error: { $ref: "#/components/schemas/DeliveryError" }
        waitingFor: { $ref: "#/components/schemas/WaitReason" }
        waitingUntil: { $ref: "#/components/schemas/WaitEnd" }
        blockedBy: { type: [string, "null"], format: uuid, description: The message that must be settled first. }
        redirectedTo: { type: [string, "null"], description: The outlet that has replaced this one. }
        answer: { type: [string, "null"], description: The first 1 KiB of the destination's reply to the latest attempt. }
    WaitReason: { type: [string, "null"], examples: [rate, window, order, outlet, pause] }
    WaitEnd: { type: [string, "null"], format: date-time, description: The earliest end of the wait if it is known. }
    Alert:
      type: object
      required: [kind, state, subject, text, count, url, since]
      properties:
        kind: { type: string, examples: [suspended, missing, outlet-down, backlog, refused, store-nearly-full, in-doubt, node-lost, certificate-expiring] }
        state: { type: string, examples: [firing, resolved] }
        subject: { type: string, description: Identifies the alert together with its kind. }
        text: { type: string }
        count: { $ref: "#/components/schemas/Count" }
        url: { type: string, format: uri, description: A page of the console. }
        since: { $ref: "#/components/schemas/Time" }
    ExpectedFile:
      type: object
      required: [inbox, name, state, dueAt, lastArrivedAt, lastMessage]
      properties:
        inbox: { type: string }
        name: { type: string }
        state: { type: string, examples: [arrived, due, late] }
        dueAt: { $ref: "#/components/schemas/Time", description: The deadline that was missed or else the next one to meet. }
        lastArrivedAt: { type: [string, "null"], format: date-time }
        lastMessage: { type: [string, "null"], format: uuid }
    DeliveryError:
      type: [object, "null"]
      required: [code, category, description]
      properties:
        code: { type: string }
        category: { type: string, examples: [transient, permanent] }
        description: { type: string }
    MessagePage:
      type: object
      required: [items, next]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Message" } }
        next: { type: [string, "null"] }
    Transaction:
      type: object
      required: [id, state, xid, sender, createdAt, messages, confirmation]
      properties:
        confirmation: { type: string, description: A code that changes with the transaction's state and uploads. }
        id: { $ref: "#/components/schemas/Id" }
        state: { type: string, examples: [open, prepared, committed, rolled-back] }
        xid: { type: [string, "null"] }
        sender: { type: [string, "null"] }
        createdAt: { $ref: "#/components/schemas/Time" }
        messages: { type: array, items: { $ref: "#/components/schemas/Id" } }
    Reference:
      type: object
      required: [id, state, messageId, inbox, destination, sender, size, crc32c, staged, shared, transaction, createdAt, changedAt, expiresAt, confirmation]
      properties:
        id: { $ref: "#/components/schemas/Id" }
        state: { type: string, examples: [sending, sent, received, releasing, released, cancelled, expired, terminated] }
        messageId: { $ref: "#/components/schemas/Id" }
        inbox: { type: string }
        destination: { type: string }
        sender: { type: [string, "null"] }
        size: { $ref: "#/components/schemas/Count" }
        crc32c: { type: string }
        staged: { type: boolean }
        shared: { type: boolean }
        transaction: { type: [string, "null"], format: uuid }
        createdAt: { $ref: "#/components/schemas/Time" }
        changedAt: { $ref: "#/components/schemas/Time" }
        expiresAt: { type: [string, "null"], format: date-time }
        confirmation: { type: string, description: A code that changes with the reference. }
    ReferencePage:
      type: object
      required: [items, next]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Reference" } }
        next: { type: [string, "null"] }
    TransactionPage:
      type: object
      required: [items, next]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Transaction" } }
        next: { type: [string, "null"] }
    Event:
      type: object
      required: [id, time, topic, level, host, process, actor, messageId, step, outlet, code, text, durationMs, elapsedMs, counts]
      properties:
        id: { type: string }
        time: { $ref: "#/components/schemas/Time" }
        topic: { type: string }
        level: { type: string }
        host: { type: string }
        process: { type: string }
        actor: { type: [string, "null"] }
        messageId: { type: [string, "null"], format: uuid }
        step: { type: [string, "null"] }
        outlet: { type: [string, "null"] }
        code: { type: [string, "null"] }
        text: { type: string }
        durationMs: { type: [integer, "null"], format: int64 }
        elapsedMs: { type: [integer, "null"], format: int64, description: The time since the message was received. }
        counts: { type: object, additionalProperties: { $ref: "#/components/schemas/Count" } }
        answer: { type: [string, "null"], description: The first 1 KiB of the destination's reply to an attempt. }
    NewEvent:
      type: object
      required: [text]
      properties:
        text: { type: string }
        time: { $ref: "#/components/schemas/Time" }
        topic: { type: string, default: log }
        level: { type: string, enum: [trace, debug, info, warn, error, fatal], default: info }
        host: { type: string }
        process: { type: string }
        messageId: { $ref: "#/components/schemas/Id" }
        step: { type: string }
        outlet: { type: string }
        code: { type: string }
        durationMs: { $ref: "#/components/schemas/Count" }
        elapsedMs: { $ref: "#/components/schemas/Count" }
        counts: { type: object, additionalProperties: { $ref: "#/components/schemas/Count" } }
    EventPage:
      type: object
      required: [items, next, cursor]
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/Event" } }
        next: { type: [string, "null"] }
        cursor: { type: string, description: Pass it as the parameter after to get later events. }
    Status:
      type: object
      required: [stores, outlets, suspended, nodes, warnings, alerts]
      properties:
        alerts: { type: array, items: { $ref: "#/components/schemas/Alert" } }
        warnings: { type: array, items: { type: string }, description: A sentence for each problem that needs an operator. }
        stores:
          type: object
          additionalProperties:
            type: object
            required: [payloads, drafts, bytes]
            properties:
              payloads: { $ref: "#/components/schemas/Count" }
              drafts: { $ref: "#/components/schemas/Count" }
              bytes: { $ref: "#/components/schemas/Count" }
        outlets:
          type: object
          additionalProperties:
            type: object
            required: [pending, suspended, paused, oldestPendingSeconds, waiting, waitingFor, waitingUntil]
            properties:
              pending: { $ref: "#/components/schemas/Count" }
              suspended: { $ref: "#/components/schemas/Count" }
              paused: { type: boolean }
              oldestPendingSeconds: { type: [integer, "null"], format: int64 }
              waiting: { type: object, additionalProperties: { $ref: "#/components/schemas/Count" }, description: The pending deliveries that wait for each reason. }
              waitingFor: { $ref: "#/components/schemas/WaitReason" }
              waitingUntil: { $ref: "#/components/schemas/WaitEnd" }
        suspended:
          type: array
          items:
            type: object
            required: [outlet, code, count, bytes]
            properties:
              outlet: { type: [string, "null"] }
              code: { type: string }
              count: { $ref: "#/components/schemas/Count" }
              bytes: { $ref: "#/components/schemas/Count" }
        nodes:
          type: array
          items:
            type: object
            required: [name, startedAt, seenAt, configuration]
            properties:
              name: { type: string }
              startedAt: { $ref: "#/components/schemas/Time" }
              seenAt: { $ref: "#/components/schemas/Time" }
              configuration: { type: [integer, "null"], format: int64, description: The version of the central configuration that the node has loaded. }
    CheckReport:
      type: object
      required: [ok, problems, repairs, keys]
      properties:
        ok: { type: boolean }
        problems:
          type: array
          items: { type: object, required: [kind, detail], properties: { kind: { type: string }, detail: { type: string } } }
        repairs: { type: array, items: { type: string } }
        keys:
          type: array
          description: The keys of the encrypted stores. One is needed if it is the primary key or has payloads.
          items:
            type: object
            required: [store, id, primary, payloads]
            properties:
              store: { type: string }
              id: { type: [string, "null"], description: Null for the payloads from before encryption was switched on. }
              primary: { type: boolean }
              payloads: { $ref: "#/components/schemas/Count" }
    Tally:
      type: object
      required: [count, bytes, noOutlet, paused]
      properties:
        count: { $ref: "#/components/schemas/Count" }
        bytes: { $ref: "#/components/schemas/Count" }
        noOutlet: { $ref: "#/components/schemas/Count" }
        paused: { $ref: "#/components/schemas/Count" }
    TerminationPreview:
      type: object
      required: [count, bytes, deletedPayloads, deletedBytes, confirmation]
      properties:
        count: { $ref: "#/components/schemas/Count" }
        bytes: { $ref: "#/components/schemas/Count" }
        deletedPayloads: { $ref: "#/components/schemas/Count" }
        deletedBytes: { $ref: "#/components/schemas/Count" }
        confirmation: { type: string }
    ConfiguredNames:
      type: object
      required: [inboxes, outlets, pausedOutlets]
      properties:
        inboxes: { type: array, items: { type: string } }
        outlets: { type: array, items: { type: string } }
        pausedOutlets: { type: array, items: { type: string } }
    Valve: { type: object, required: [outlet, paused], properties: { outlet: { type: string }, paused: { type: boolean } } }
    Tracing: { type: object, required: [node, tracing], properties: { node: { type: string }, tracing: { type: boolean } } }
    Problem:
      type: object
      required: [title, status, code, detail]
      properties:
        title: { type: string }
        status: { type: integer }
        detail: { type: string, description: A human-readable explanation. }
        code:
          type: string
          examples: [bad-request, invalid-name, digest-mismatch, transaction-required, unauthenticated, forbidden, not-found,
            method-not-allowed, wrong-state, wrong-offset, key-in-use, transaction-busy, stale-confirmation, payload-gone, unsupported-version,
            too-large, unsupported-encoding, bad-range, key-reused, map-failed, step-failed, upload-busy, checksum-mismatch, internal-error,
            payload-corrupt, payload-missing, unavailable, store-full]
