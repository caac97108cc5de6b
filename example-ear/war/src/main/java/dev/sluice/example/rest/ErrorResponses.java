package dev.sluice.example.rest;

import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;

import dev.sluice.DatabaseException;
import dev.sluice.DeadlineExceededException;
import dev.sluice.PoolDeadlockException;
import dev.sluice.PoolExhaustedException;
import dev.sluice.example.bank.Refusal;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.Response.Status;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Answers each failure with a status and {@code {"error": "the cause"}}. */
@Provider
public class ErrorResponses implements ExceptionMapper<Exception> {
  private static final Logger LOG = Logger.getLogger(ErrorResponses.class.getName());

  @Override
  public Response toResponse(Exception e) {
    if (e instanceof Refusal refusal) {
      return error(Response.status(statusOf(refusal)), e.getMessage());
    }
    if (e instanceof WebApplicationException http) {
      return error(Response.fromResponse(http.getResponse()), causeOf(http));
    }
    // These messages can name SQL, hosts and code, so only the log gets them.
    LOG.log(Level.WARNING, "A request failed", e);
    if (e instanceof DatabaseException failure && !failure.outcomeUnknown() && isBusy(failure)) {
      return error(Response.status(Status.SERVICE_UNAVAILABLE), "The bank is busy. Try again.");
    }
    return error(Response.serverError(), "The request failed, and may have taken effect.");
  }

  private static Status statusOf(Refusal refusal) {
    return switch (refusal.reason()) {
      case INVALID -> Status.BAD_REQUEST;
      case UNKNOWN -> Status.NOT_FOUND;
      case CONFLICT -> Status.CONFLICT;
    };
  }

  private static String causeOf(WebApplicationException e) {
    return switch (e.getResponse().getStatus()) {
      case 404 -> "There is nothing at this path.";
      case 415 -> "Send the body with Content-Type: application/json.";
      default -> e.getResponse().getStatusInfo().getReasonPhrase() + ".";
    };
  }

  private static boolean isBusy(DatabaseException e) {
    return e instanceof DeadlineExceededException
        || e instanceof PoolExhaustedException
        || e instanceof PoolDeadlockException;
  }

  private static Response error(Response.ResponseBuilder response, @Nullable String cause) {
    return response.type(APPLICATION_JSON).entity(Map.of("error", String.valueOf(cause))).build();
  }
}
