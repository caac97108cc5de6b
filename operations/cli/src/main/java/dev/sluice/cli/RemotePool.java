package dev.sluice.cli;

import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;

/**
 * A pool's MXBean in another JVM. It goes by the attributes that the MXBean says it has, so it also
 * works with another version of Sluice.
 */
record RemotePool(String instance, MBeanServerConnection server, ObjectName bean) {
  /** Returns the pools of one JVM, in the order of their names. */
  static List<RemotePool> allIn(String instance, MBeanServerConnection server)
      throws IOException, JMException {
    return server.queryNames(new ObjectName("dev.sluice:type=Pool,name=*"), null).stream()
        .map(bean -> new RemotePool(instance, server, bean))
        .sorted(Comparator.comparing(RemotePool::name))
        .toList();
  }

  String name() {
    return ObjectName.unquote(bean.getKeyProperty("name"));
  }

  String state() throws IOException, JMException {
    return (String) server.getAttribute(bean, "State");
  }

  void invoke(String operation) throws IOException, JMException {
    server.invoke(bean, operation, new Object[0], new String[0]);
  }

  void set(Attribute attribute) throws IOException, JMException {
    server.setAttribute(bean, attribute);
  }

  /** Returns its instance, its name and each attribute, whose name begins in lower case here. */
  Map<String, Object> read() throws IOException, JMException {
    String[] names =
        Arrays.stream(server.getMBeanInfo(bean).getAttributes())
            .map(MBeanAttributeInfo::getName)
            .sorted()
            .toArray(String[]::new);
    Map<String, Object> values = new LinkedHashMap<>();
    values.put("instance", instance);
    values.put("name", name());
    for (Attribute attribute : server.getAttributes(bean, names).asList()) {
      String name = attribute.getName();
      values.put(
          Character.toLowerCase(name.charAt(0)) + name.substring(1), plain(attribute.getValue()));
    }
    return values;
  }

  /** Turns JMX's open types back into the lists and maps that they stand for. */
  private static Object plain(Object value) {
    if (value instanceof TabularData table) {
      Map<Object, Object> map = new TreeMap<>();
      for (Object row : table.values()) {
        map.put(((CompositeData) row).get("key"), ((CompositeData) row).get("value"));
      }
      return map;
    }
    return value instanceof Object[] array ? List.of(array) : value;
  }
}
