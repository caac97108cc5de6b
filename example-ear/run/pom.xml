<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice-example</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>sluice-example-run</artifactId>
  <packaging>pom</packaging>
  <name>Sluice example launcher</name>
  <description>Fetches Payara Micro, and under -Prun starts the example on it.</description>

  <properties>
    <http.port>8080</http.port>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <!-- These only put the two archives earlier in the build. -->
  <dependencies>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>sluice-rar</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
    </dependency>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>sluice-example-war</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>micro</id>
            <phase>pre-integration-test</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <artifactItems>
                <artifactItem>
                  <groupId>fish.payara.extras</groupId>
                  <artifactId>payara-micro</artifactId>
                  <version>${payara-micro.version}</version>
                  <destFileName>payara-micro.jar</destFileName>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>run</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>run</id>
                <phase>verify</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <arguments>
                    <argument>${project.basedir}/src/main/java/RunExample.java</argument>
                    <argument>${http.port}</argument>
                    <argument>${project.build.directory}/payara-micro.jar</argument>
                    <argument>${project.basedir}/../../rar-packaging/target/sluice.rar</argument>
                    <argument>${project.basedir}/../war/target/bank.war</argument>
                    <argument>${project.build.directory}/server</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
