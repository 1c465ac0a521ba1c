<?xml version="1.0" encoding="UTF-8"?>
<!-- A plug-in with one outlet and one step. docs/how-to/plugins.md says how to build and run it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.example</groupId>
  <artifactId>example-plugin</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <cloakroom.version>0.2.0</cloakroom.version>
  </properties>

  <dependencies>
    <!-- The node has these classes, so they stay out of the plug-in's jar. -->
    <dependency>
      <groupId>dev.cloakroom</groupId>
      <artifactId>cloakroom-spi</artifactId>
      <version>${cloakroom.version}</version>
      <scope>provided</scope>
    </dependency>
    <!-- The contract tests, with JUnit and AssertJ. -->
    <dependency>
      <groupId>dev.cloakroom</groupId>
      <artifactId>cloakroom-contracts</artifactId>
      <version>${cloakroom.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.6.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
      </plugin>
    </plugins>
  </build>
</project>
