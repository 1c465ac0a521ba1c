inboxes:
  captures:
    # A collector writes to each file for an hour. Configure it to move the file here when the hour is over.
    watch: { path: captures, settle: 2s }
    sha256: false

outlets:
  syslog:
    type: table
    table: syslog
    createWith: syslog.sql
    format: tsv
    columns: [time, priority, host, text]
    maxBadRows: 100
    retain: { for: 21d, by: time }

journal: { files: logs }
