plugins: target
inboxes:
  default:
    steps:
      - { type: unix-lines }
outlets:
  archive: { type: gzip-folder, path: archive, bufferSize: 64KiB }
