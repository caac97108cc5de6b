<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice-example</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>sluice-example-war</artifactId>
  <packaging>war</packaging>
  <name>Sluice example WAR</name>
  <description>A small bank, with its own pool on H2. Payara Micro deploys this.</description>

  <dependencies>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>sluice-example-ejb</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>sluice-opentelemetry</artifactId>
    </dependency>
    <!-- Payara 6 has the API and the SDK, but no exporter for Prometheus. -->
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-sdk</artifactId>
      <version>${opentelemetry.oldest}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-exporter-prometheus</artifactId>
      <version>${opentelemetry.oldest}-alpha</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.eclipse.microprofile.config</groupId>
      <artifactId>microprofile-config-api</artifactId>
      <version>3.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.eclipse.microprofile.health</groupId>
      <artifactId>microprofile-health-api</artifactId>
      <version>4.0.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.eclipse.microprofile.metrics</groupId>
      <artifactId>microprofile-metrics-api</artifactId>
      <version>5.1.1</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>bank</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-war-plugin</artifactId>
        <configuration>
          <!-- A server reads a WAR's ejb-jar.xml only from WEB-INF, never from a jar in it. -->
          <webResources>
            <resource>
              <directory>../ejb/src/main/resources/META-INF</directory>
              <targetPath>WEB-INF</targetPath>
            </resource>
          </webResources>
        </configuration>
        <executions>
          <!-- The EAR's web module: without the beans, and without the pool that web.xml defines. -->
          <execution>
            <id>web</id>
            <goals>
              <goal>war</goal>
            </goals>
            <configuration>
              <classifier>web</classifier>
              <packagingExcludes>WEB-INF/lib/sluice-example-ejb*,WEB-INF/ejb-jar.xml,WEB-INF/web.xml</packagingExcludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
