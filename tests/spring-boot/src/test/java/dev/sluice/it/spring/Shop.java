package dev.sluice.it.spring;

import dev.sluice.it.spring.recipe.PoolMetrics;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.annotation.Transactional;

/** A Spring Boot application that leaves all but its pool to auto-configuration. */
@EnableAutoConfiguration
@Import(PoolMetrics.class)
public class Shop {
  static ConfigurableApplicationContext start(Class<?> pool, String... properties) {
    return new SpringApplicationBuilder(Shop.class, pool)
        .web(WebApplicationType.NONE)
        .bannerMode(Banner.Mode.OFF)
        .registerShutdownHook(false)
        .properties(properties)
        .run();
  }

  @Transactional
  public void transactional(Runnable work) {
    work.run();
  }
}
