inboxes:
  captures:
    # A collector writes to the hour's file until the hour is over. Have it move the file here then.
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
