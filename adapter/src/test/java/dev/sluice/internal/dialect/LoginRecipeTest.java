package dev.sluice.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.connection.Dialects;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoginRecipeTest {
  private static final Credentials ALICE = new Credentials("alice", "hers");

  private static LoginRecipe recipe(Settings settings, Credentials login, boolean isPools)
      throws SQLException {
    return new LoginRecipe(
        Dialects.at(settings.url()),
        settings.url(),
        settings,
        login,
        isPools,
        settings.connectTimeout().toNanos());
  }

  private static Settings at(String url) {
    return Settings.parse(Map.of("url", url));
  }

  @ParameterizedTest
  @ValueSource(strings = {"db", "db:5432", "[::1]:5432", "one:5432,two:5433"})
  void anAtSignInAParameterIsNoLoginBeforeTheHost(String host) throws SQLException {
    Settings settings = at("jdbc:postgresql://" + host + "/bank?user=app@server");
    assertThat(recipe(settings, new Credentials("", ""), true).url()).isEqualTo(settings.url());
    assertThat(settings.name()).isEqualTo("postgresql://" + host + "/bank");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdbc:postgresql:", "jdbc:p6spy:postgresql:", "jdbc:mysql:"})
  void aCallersOwnLoginNeverMeetsTheOneInTheUrl(String scheme) throws SQLException {
    LoginRecipe recipe =
        recipe(at(scheme + "//db/bank?user=app&password=x&ssl=true"), ALICE, false);
    assertThat(recipe.url()).isEqualTo(scheme + "//db/bank?ssl=true");
    assertThat(recipe.properties()).containsEntry("user", "alice");
  }

  @Test
  void aLoginBeforeTheHostServesOnlyThePool() throws SQLException {
    Settings settings = at("jdbc:oracle:thin:app/x@db:1521/bank");
    assertThat(recipe(settings, ALICE, true).url()).isEqualTo(settings.url());
    assertThatThrownBy(() -> recipe(settings, ALICE, false))
        .hasMessageContaining("user and password properties");
  }
}
