<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice-example</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>sluice-example-ear</artifactId>
  <packaging>ear</packaging>
  <name>Sluice example EAR</name>
  <description>The same beans for a full server, on the pool that its admin made.</description>

  <dependencies>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>sluice-example-ejb</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>sluice-example-war</artifactId>
      <version>${project.version}</version>
      <classifier>web</classifier>
      <type>war</type>
    </dependency>
  </dependencies>

  <build>
    <finalName>bank</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-ear-plugin</artifactId>
        <configuration>
          <version>10</version>
          <generateApplicationXml>false</generateApplicationXml>
          <outputFileNameMapping>@{artifactId}@.@{extension}@</outputFileNameMapping>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
