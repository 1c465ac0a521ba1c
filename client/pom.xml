<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.cloakroom</groupId>
    <artifactId>cloakroom</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>cloakroom-client</artifactId>
  <description>The Java client for a Cloakroom node.</description>

  <dependencies>
    <dependency>
      <groupId>dev.cloakroom</groupId>
      <artifactId>cloakroom-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>jakarta.jms</groupId>
      <artifactId>jakarta.jms-api</artifactId>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin><artifactId>maven-source-plugin</artifactId></plugin>
      <plugin><artifactId>maven-javadoc-plugin</artifactId></plugin>
    </plugins>
  </build>
</project>
