# For .github/workflows/ of a dbt project: comments on each pull request with its plan, and applies what is merged.
# See docs/operations.md.
name: Lockstep

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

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
          lockstep/bin/lockstep plan project --target prod --format markdown >plan.md || status=$?
          tee -a "$GITHUB_STEP_SUMMARY" <plan.md
          # 3 means that a change will wait for approval, which is no fault of the pull request.
          [ "$status" -eq 3 ] || exit "$status"

      # Also when a model would fail. A fork's pull request gets a token that cannot comment.
      - name: Comment
        if: >-
          !cancelled() && hashFiles('plan.md') != ''
          && github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        run: '[ ! -s plan.md ] || gh pr comment "$PULL_REQUEST" --body-file plan.md --edit-last --create-if-none'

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
