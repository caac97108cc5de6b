package dev.sluice.it.spring.recipe;

import dev.sluice.Database;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.datasource.lookup.JndiDataSourceLookup;

@Configuration
public class ServerPool {
  @Bean
  Database db() {
    return (Database) new JndiDataSourceLookup().getDataSource("jdbc/shop");
  }
}
