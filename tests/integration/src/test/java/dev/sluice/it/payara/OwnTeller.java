package dev.sluice.it.payara;

import dev.sluice.it.harness.Lookup;
import jakarta.annotation.Resource;
import jakarta.ejb.Stateless;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.sql.SQLException;
import javax.sql.DataSource;

/** An application that knows nothing of Sluice, and has its data source under a java:app name. */
public class OwnTeller {
  static final String UNIT = PlainTeller.UNIT.replace("jdbc/live", "java:app/jdbc/shop");

  @Stateless
  public static class Till {
    @Resource(lookup = "java:app/jdbc/shop")
    private DataSource source;

    @PersistenceContext private EntityManager entities;

    public void write(String label) throws SQLException {
      Entry.store(source, label);
      entities.createNativeQuery("insert into entry select * from entry").executeUpdate();
    }
  }

  public void write(String label) throws SQLException {
    Lookup.ejb(Till.class).write(label);
  }
}
