<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <charset>UTF-8</charset>
      <pattern>%d{"yyyy-MM-dd'T'HH:mm:ss.SSSX",UTC} %-5level %logger{0}: %replace(%msg){'[\p{Cc}\u2028\u2029]+', ' '}%n</pattern>
    </encoder>
  </appender>

  <logger name="dev.cloakroom" level="${cloakroom.log:-INFO}"/>
  <!-- It quotes a URL that it cannot read, and a password with it. -->
  <logger name="org.postgresql" level="ERROR"/>
  <!-- It repeats what the node reports in its own words. -->
  <logger name="io.agroal" level="ERROR"/>
  <logger name="org.apache.camel.component.file.GenericFileOnCompletion" level="ERROR"/>
  <logger name="redis.clients" level="ERROR"/>
  <logger name="org.apache.sshd" level="ERROR"/>

  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
