<clickhouse>
  <profiles>
    <default/>
    <single>
      <max_sessions_for_user>1</max_sessions_for_user>
    </single>
  </profiles>
  <quotas>
    <default/>
  </quotas>
  <users>
    <!-- The engine signs in as this user, with no password. It takes the only session, so nobody else can. -->
    <default>
      <password/>
      <networks>
        <ip>127.0.0.1</ip>
      </networks>
      <profile>single</profile>
      <grants>
        <query>GRANT SYSTEM LISTEN ON *.*</query>
      </grants>
    </default>
    <lockstep>
      <password from_env="LOCKSTEP_CLICKHOUSE_PASSWORD"/>
      <networks>
        <ip>127.0.0.1</ip>
      </networks>
      <profile>default</profile>
      <quota>default</quota>
      <access_management>1</access_management>
      <named_collection_control>1</named_collection_control>
    </lockstep>
  </users>
</clickhouse>
