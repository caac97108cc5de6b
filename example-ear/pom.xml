<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice-parent</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>sluice-example</artifactId>
  <packaging>pom</packaging>
  <name>Sluice example</name>

  <modules>
    <module>ejb</module>
    <module>war</module>
    <module>ear</module>
    <module>run</module>
  </modules>

  <!-- The deployed RAR and the server provide these. -->
  <dependencies>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>sluice-adapter</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.platform</groupId>
      <artifactId>jakarta.jakartaee-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
