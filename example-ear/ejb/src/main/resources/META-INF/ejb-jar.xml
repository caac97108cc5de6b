<?xml version="1.0" encoding="UTF-8"?>
<ejb-jar xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/ejb-jar_4_0.xsd"
         version="4.0">
  <assembly-descriptor>
    <!--
      Callers get DatabaseException and its subclasses as thrown, not inside an EJBException, and
      the bean instance is kept. Without rollback, a half-done transfer would commit.
    -->
    <application-exception>
      <exception-class>dev.sluice.DatabaseException</exception-class>
      <rollback>true</rollback>
      <inherited>true</inherited>
    </application-exception>
  </assembly-descriptor>
</ejb-jar>
