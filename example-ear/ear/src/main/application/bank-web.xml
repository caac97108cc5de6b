<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/web-app_6_0.xsd"
         version="6.0">
  <!-- This replaces the WAR's web.xml, so that the beans use the admin's resource jdbc/bank. -->
  <resource-ref>
    <res-ref-name>java:app/jdbc/bank</res-ref-name>
    <res-type>dev.sluice.Database</res-type>
    <lookup-name>jdbc/bank</lookup-name>
  </resource-ref>
</web-app>
