package dev.sluice.internal.sqltext;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * The built-in functions that neither write nor keep state in the session. A function that is
 * missing here only costs a reset. One of the user's own under the same name is the catalog's to
 * report.
 */
final class BuiltInFunctions {
  /** What a parenthesis follows without being a call. */
  private static final Set<String> KEYWORDS =
      SqlWords.words(
          """
          select from join lateral where on using and or not in exists any all some as by over \
          filter group having when then else case between like ilike union intersect except \
          distinct values value materialized limit offset row array cast coalesce nullif set \
          conflict key returning with recursive only update index partition sets rollup cube \
          interval against match is zone first next top""");

  private static final Set<String> NAMES =
      SqlWords.words(
          """
          count sum min max avg bool_and bool_or every stddev variance string_agg group_concat \
          listagg rank dense_rank row_number ntile lag lead first_value last_value nth_value \
          percentile_cont percentile_disc grouping if iif ifnull isnull nvl decode encode greatest \
          least convert abs round mod floor ceil ceiling trunc truncate power sqrt exp ln log sign \
          lower upper lcase ucase initcap length char_length character_length octet_length trim \
          ltrim rtrim btrim lpad rpad left right concat concat_ws substring substr substring_index \
          replace repeat reverse position locate instr strpos split_part starts_with format \
          translate overlay field find_in_set hex unhex md5 sha1 sha2 sha256 uuid gen_random_uuid \
          extract now age year month day hour minute second week date time timestamp timestamptz \
          timezone curdate sysdate clock_timestamp unix_timestamp from_unixtime convert_tz \
          datediff dateadd timestampdiff timestampadd strftime char varchar decimal numeric \
          cardinality unnest generate_series system_range row_to_json plainto_tsquery \
          websearch_to_tsquery ts_rank version database connection_id session_id pg_backend_pid \
          sleep pg_sleep""");

  private static final Pattern FAMILIES =
      Pattern.compile("(jsonb?|array|regexp|to|date|make|current|utc|st)_\\w+");

  private BuiltInFunctions() {}

  static boolean isKeyword(String word) {
    return KEYWORDS.contains(word);
  }

  static boolean keepsNoState(String function) {
    return NAMES.contains(function) || FAMILIES.matcher(function).matches();
  }

  /** Returns whether the function takes a lock that lasts until the session gives it up. */
  static boolean takesSessionLock(String function) {
    return function.equals("get_lock") || function.matches("pg_(try_)?advisory_lock(_shared)?");
  }

  static boolean releasesSessionLock(String function) {
    return function.matches("release_(all_locks|lock)|pg_advisory_unlock\\w*");
  }
}
