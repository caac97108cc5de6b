<?xml version="1.0" encoding="UTF-8"?>
<connector xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
           xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/connector_2_1.xsd"
           version="2.1" metadata-complete="true">
  <module-name>sluice</module-name>
  <description>The connection model of Go's database/sql for Jakarta EE, over any JDBC driver.</description>
  <display-name>Sluice</display-name>
  <vendor-name>Sluice</vendor-name>
  <eis-type>JDBC database</eis-type>
  <resourceadapter-version><!-- version --></resourceadapter-version>
  <license>
    <description>Apache-2.0</description>
    <license-required>false</license-required>
  </license>
  <resourceadapter>
    <resourceadapter-class>dev.sluice.ra.SluiceResourceAdapter</resourceadapter-class>
    <outbound-resourceadapter>
      <connection-definition>
        <managedconnectionfactory-class>dev.sluice.ra.SluiceManagedConnectionFactory</managedconnectionfactory-class>
        <!-- properties -->
        <connectionfactory-interface>dev.sluice.Database</connectionfactory-interface>
        <connectionfactory-impl-class>dev.sluice.ra.SluiceDatabase</connectionfactory-impl-class>
        <connection-interface>dev.sluice.ra.SluiceConnection</connection-interface>
        <connection-impl-class>dev.sluice.ra.SluiceConnectionImpl</connection-impl-class>
      </connection-definition>
      <!-- The most that a pool may use. Each factory reports LocalTransaction unless xa is true. -->
      <transaction-support>XATransaction</transaction-support>
      <authentication-mechanism>
        <authentication-mechanism-type>BasicPassword</authentication-mechanism-type>
        <credential-interface>jakarta.resource.spi.security.PasswordCredential</credential-interface>
      </authentication-mechanism>
      <reauthentication-support>false</reauthentication-support>
    </outbound-resourceadapter>
  </resourceadapter>
</connector>
