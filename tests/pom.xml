<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice-parent</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>sluice-tests</artifactId>
  <packaging>pom</packaging>
  <name>Sluice tests</name>
  <description>Everything that needs the built RAR, a server or a database.</description>

  <modules>
    <module>support</module>
    <module>integration</module>
    <module>spring-boot</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <nullaway.severity>OFF</nullaway.severity>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>sluice-adapter</artifactId>
    </dependency>
    <dependency>
      <groupId>jakarta.platform</groupId>
      <artifactId>jakarta.jakartaee-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <!-- It only puts the RAR, the example and Payara Micro earlier in the build. -->
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>sluice-example-run</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <configuration>
            <skipIfEmpty>true</skipIfEmpty>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <configuration>
            <skip>true</skip>
          </configuration>
        </plugin>
        <!-- One execution, so that a filter fails the build only if it matches nothing at all. -->
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <configuration>
            <classesDirectory>${project.build.outputDirectory}</classesDirectory>
            <failIfNoTests>true</failIfNoTests>
            <runOrder>alphabetical</runOrder>
            <trimStackTrace>false</trimStackTrace>
            <statelessTestsetReporter implementation="org.apache.maven.plugin.surefire.extensions.junit5.JUnit5Xml30StatelessReporter">
              <usePhrasedTestCaseMethodName>true</usePhrasedTestCaseMethodName>
            </statelessTestsetReporter>
            <systemPropertyVariables>
              <h2.bindAddress>127.0.0.1</h2.bindAddress>
              <sluice.scratch>${project.build.directory}/it/${surefire.forkNumber}</sluice.scratch>
              <sluice.target>${project.build.directory}</sluice.target>
              <sluice.version>${project.version}</sluice.version>
              <sluice.root>${project.basedir}/../..</sluice.root>
            </systemPropertyVariables>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>integration-test</goal>
                <goal>verify</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
