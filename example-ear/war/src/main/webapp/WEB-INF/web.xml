<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/web-app_6_0.xsd"
         version="6.0">
  <connection-factory>
    <name>java:app/jdbc/bank</name>
    <interface-name>dev.sluice.Database</interface-name>
    <resource-adapter>sluice</resource-adapter>
    <!-- The server's limit. Keep it above maxOpenConns. -->
    <max-pool-size>32</max-pool-size>
    <min-pool-size>0</min-pool-size>
    <transaction-support>LocalTransaction</transaction-support>
    <property>
      <name>name</name>
      <value>bank</value>
    </property>
    <!-- Payara ships H2. DB_CLOSE_DELAY is optional: it keeps the data until the JVM ends. -->
    <property>
      <name>url</name>
      <value>jdbc:h2:mem:bank;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=10000</value>
    </property>
    <property>
      <name>user</name>
      <value>sa</value>
    </property>
    <property>
      <name>maxOpenConns</name>
      <value>8</value>
    </property>
    <property>
      <name>maxIdleConns</name>
      <value>4</value>
    </property>
    <property>
      <name>connMaxIdleTime</name>
      <value>30s</value>
    </property>
    <property>
      <name>connMaxLifetime</name>
      <value>5m</value>
    </property>
  </connection-factory>
</web-app>
