<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.cloakroom</groupId>
    <artifactId>cloakroom</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>cloakroom-common</artifactId>
  <description>The S3 client and the PEM files that connectors share with the node.</description>

  <dependencies>
    <dependency>
      <groupId>dev.cloakroom</groupId>
      <artifactId>cloakroom-spi</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>s3</artifactId>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>url-connection-client</artifactId>
    </dependency>
    <!-- The credential chain needs it for roles, such as those of Kubernetes. -->
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>sts</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
