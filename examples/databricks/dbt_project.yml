name: lakehouse
profile: lakehouse

models:
  lakehouse:
    +persist_docs: {relation: true, columns: true}
