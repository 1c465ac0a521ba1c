<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <filter class="dev.cloakroom.cli.RepeatedLogFilter"/>
    <encoder class="ch.qos.logback.core.encoder.LayoutWrappingEncoder">
      <charset>UTF-8</charset>
      <layout class="dev.cloakroom.cli.LogLayout"/>
    </encoder>
  </appender>

  <logger name="dev.cloakroom" level="${cloakroom.log:-INFO}"/>
  <logger name="dev.cloakroom.xa.XaCoordinator" level="WARN"/>
  <!-- The driver's warning about an invalid URL includes that URL, which may contain a password. -->
  <logger name="org.postgresql" level="ERROR"/>
  <!-- The warnings of these libraries duplicate what the node already logs. -->
  <logger name="io.agroal" level="ERROR"/>
  <logger name="org.apache.camel.component.jms.DefaultJmsMessageListenerContainer" level="ERROR"/>
  <logger name="org.apache.camel.component.file.GenericFileOnCompletion" level="ERROR"/>
  <logger name="redis.clients" level="ERROR"/>
  <logger name="org.apache.sshd" level="ERROR"/>

  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
