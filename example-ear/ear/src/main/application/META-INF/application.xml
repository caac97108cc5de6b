<?xml version="1.0" encoding="UTF-8"?>
<application xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
             xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/application_10.xsd"
             version="10">
  <module>
    <ejb>sluice-example-ejb.jar</ejb>
  </module>
  <module>
    <web>
      <web-uri>sluice-example-war.war</web-uri>
      <context-root>/bank</context-root>
    </web>
  </module>

  <!-- The name that the beans look up, and the admin's resource behind it. -->
  <resource-ref>
    <res-ref-name>java:app/jdbc/bank</res-ref-name>
    <res-type>dev.sluice.Database</res-type>
    <lookup-name>jdbc/bank</lookup-name>
  </resource-ref>
</application>
