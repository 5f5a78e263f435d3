# For .github/workflows/ of a dbt project: plans each pull request, and applies what is merged. See docs/operations.md.
name: Lockstep

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  lockstep:
    name: ${{ github.event_name == 'push' && 'apply' || 'plan' }}
    runs-on: ubuntu-24.04
    # Both have the same names for their secrets. Only production, limited to main, can write to Kafka.
    environment: ${{ github.event_name == 'push' && 'production' || 'plan' }}
    # Deployments take effect in the order of their requests, so merges must not overtake each other.
    concurrency:
      group: lockstep-${{ github.ref }}
      cancel-in-progress: ${{ github.event_name == 'pull_request' }}
    env:
      CLICKHOUSE_USER: ${{ vars.CLICKHOUSE_USER }}
    steps:
      - uses: actions/checkout@v5
        with:
          path: project
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.LOCKSTEP_REPOSITORY }}
          ref: ${{ vars.LOCKSTEP_REF }}
          path: lockstep
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"
          cache: maven
      # Before any secret is in the environment. A project with macros or packages also needs dbt installed here.
      - name: Build Lockstep
        run: lockstep/bin/lockstep --version

      - name: Plan
        if: github.event_name == 'pull_request'
        env:
          CLICKHOUSE_PASSWORD: ${{ secrets.CLICKHOUSE_PASSWORD }}
        run: |
          status=0
          lockstep/bin/lockstep plan project --target prod >plan.txt || status=$?
          cat plan.txt
          sed 's/^/    /' plan.txt >>"$GITHUB_STEP_SUMMARY"
          # 3 means that a change will wait for approval, which is no fault of the pull request.
          [ "$status" -eq 3 ] || exit "$status"

      - name: Apply
        if: github.event_name == 'push'
        env:
          CLICKHOUSE_PASSWORD: ${{ secrets.CLICKHOUSE_PASSWORD }}
          KAFKA: ${{ vars.KAFKA }}
          KAFKA_CA: ${{ vars.KAFKA_CA }}
          KAFKA_USER: lockstep-deployer
          KAFKA_PASSWORD: ${{ secrets.KAFKA_PASSWORD }}
        run: >-
          lockstep/bin/lockstep apply project --target prod
          --kafka "$KAFKA" --kafka-config lockstep/deploy/job/kafka.properties
