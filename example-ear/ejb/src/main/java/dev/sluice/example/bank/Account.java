package dev.sluice.example.bank;

import java.math.BigDecimal;

/** An account and what it holds now. */
public record Account(long id, String name, BigDecimal balance) {}
