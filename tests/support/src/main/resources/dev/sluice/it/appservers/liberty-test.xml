<featureManager>
  <feature>servlet-6.0</feature>
  <feature>enterpriseBeansLite-4.0</feature>
  <feature>persistence-3.1</feature>
  <feature>jsonb-3.0</feature>
</featureManager>
<httpEndpoint id="defaultHttpEndpoint" host="127.0.0.1" httpPort="{{port}}" httpsPort="-1"/>
<applicationManager startTimeout="5m"/>
