package dev.sluice.example.bank;

import static dev.sluice.example.bank.Refusal.Reason.INVALID;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the sender says about a transfer. The bank stores it as one JSON value. */
public record Details(@Nullable String note, List<String> tags) {
  /** Refuses more than the bank cares to keep, and a character that PostgreSQL's JSON lacks. */
  public Details {
    tags = List.copyOf(tags);
    String all = String.join("", tags) + (note == null ? "" : note);
    if (tags.size() > 10 || all.length() > 500 || all.indexOf(0) >= 0) {
      throw new Refusal(
          INVALID, "note and tags may have 10 tags and 500 characters in all, and no NUL.");
    }
  }
}
