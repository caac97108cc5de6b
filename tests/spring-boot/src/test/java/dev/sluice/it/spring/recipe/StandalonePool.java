package dev.sluice.it.spring.recipe;

import dev.sluice.Database;
import dev.sluice.Queryable;
import dev.sluice.StandaloneDatabase;
import java.util.Map;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.transaction.support.TransactionSynchronizationManager;

@Configuration
public class StandalonePool {
  @Bean
  StandaloneDatabase db(Environment environment) {
    Map<String, String> settings =
        Binder.get(environment).bind("shop.db", Bindable.mapOf(String.class, String.class)).get();
    MethodInterceptor guard =
        call -> {
          if (Queryable.class.isAssignableFrom(call.getMethod().getDeclaringClass())
              && TransactionSynchronizationManager.isActualTransactionActive()) {
            throw new IllegalStateException("db cannot join @Transactional. Use db.joinOrBegin.");
          }
          return call.proceed();
        };
    ProxyFactory proxy = new ProxyFactory(StandaloneDatabase.class, guard);
    proxy.setTarget(Database.open(settings.get("url"), settings));
    return (StandaloneDatabase) proxy.getProxy();
  }
}
