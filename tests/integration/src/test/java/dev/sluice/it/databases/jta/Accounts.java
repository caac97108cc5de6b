package dev.sluice.it.databases.jta;

import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.harness.Lookup;
import jakarta.ejb.Stateless;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.sql.SQLException;

/** A read and a write in a container's transaction, by each face. */
public class Accounts {
  @Entity(name = "Account")
  @Table(name = "account")
  public static class Account {
    @Id int id;
    int n;
  }

  /** The application has a reference {@code FACE/POOL} to each persistence unit. */
  @Stateless
  public static class Clerk {
    public void add(String face, String pool) throws SQLException {
      if (face.equals("API") || face.equals("JDBC")) {
        Sql sql = Face.valueOf(face).on(Lookup.database(pool));
        sql.rows("select n from account where id = ?", 1);
        sql.exec("update account set n = n + 1 where id = ?", 1);
      } else {
        String unit = "java:module/env/" + face + "/" + pool;
        Lookup.named(unit, EntityManager.class).find(Account.class, 1).n++;
      }
    }
  }

  public void add(String face, String pool) throws SQLException {
    Lookup.ejb(Clerk.class).add(face, pool);
  }
}
