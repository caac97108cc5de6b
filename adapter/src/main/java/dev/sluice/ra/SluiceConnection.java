package dev.sluice.ra;

/** The connection interface of {@code ra.xml}. Only the server and Sluice ever hold one. */
public interface SluiceConnection {
  /** Returns the handle itself, from behind any proxy that the server has put around it. */
  SluiceConnectionImpl serverHandle();
}
