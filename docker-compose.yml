# The web app and Neo4j. Set REQGRAPH_NEO4J_PASSWORD (8 characters or more), then: docker compose up -d
services:
  app:
    build: .
    restart: unless-stopped
    init: true
    depends_on:
      neo4j:
        condition: service_healthy
    ports:
      - "127.0.0.1:8321:8321"
    environment:
      REQGRAPH_NEO4J_URI: bolt://neo4j:7687
      REQGRAPH_NEO4J_PASSWORD: "${REQGRAPH_NEO4J_PASSWORD}"
      REQGRAPH_NEO4J_BROWSER: http://localhost:7474/browser/
    volumes:
      - app-data:/data
      - "${REQGRAPH_FILES:-./reqgraph/demo/bank}:/data/files:ro"

  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    ports:
      - "127.0.0.1:7474:7474" # Browser
      - "127.0.0.1:7687:7687" # Bolt
    environment:
      NEO4J_AUTH: "neo4j/${REQGRAPH_NEO4J_PASSWORD:?Set REQGRAPH_NEO4J_PASSWORD to 8 characters or more}"
      # An import is one transaction, which the heap must hold.
      NEO4J_server_memory_heap_max__size: 4g
      NEO4J_server_memory_pagecache_size: 1g
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      # Left to itself, Browser loads scripts and fonts from third parties.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: ws://localhost:7687 ws://127.0.0.1:7687
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: ["CMD-SHELL", "wget --quiet --spider http://localhost:7474 || exit 1"]
      interval: 10s
      timeout: 5s
      retries: 6
      start_period: 60s

volumes:
  app-data:
  neo4j-data:
