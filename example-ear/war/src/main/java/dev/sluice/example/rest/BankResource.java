package dev.sluice.example.rest;

import static dev.sluice.example.bank.Refusal.Reason.CONFLICT;
import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;

import dev.sluice.DatabaseException;
import dev.sluice.example.bank.Account;
import dev.sluice.example.bank.Bank;
import dev.sluice.example.bank.Refusal;
import dev.sluice.example.bank.Statement;
import dev.sluice.example.bank.StatementReport;
import dev.sluice.example.bank.Transfer;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Map;

/** Accounts, statements and transfers. */
@Path("/")
@Produces(APPLICATION_JSON)
@ApplicationScoped
public class BankResource {
  private static final String UNIQUE_VIOLATION = "23505";

  @Inject private Bank bank;
  @Inject private StatementReport statements;

  /** Lists the accounts. */
  @GET
  @Path("accounts")
  public List<Account> accounts() {
    return bank.accounts();
  }

  /** Returns an account's statement. */
  @GET
  @Path("accounts/{id}/statement")
  public Statement statement(@PathParam("id") long id) {
    return statements.of(id);
  }

  /** Makes a transfer, and answers with its id. */
  @POST
  @Path("transfers")
  @Consumes(APPLICATION_JSON)
  public Response transfer(String json) {
    JsonBody body = new JsonBody(json, "from", "to", "amount", "reference");
    Transfer order =
        new Transfer(
            body.wholeNumber("from"),
            body.wholeNumber("to"),
            body.decimal("amount"),
            body.optionalText("reference"));
    try {
      long id = bank.transfer(order);
      return Response.status(Response.Status.CREATED).entity(Map.of("id", id)).build();
    } catch (DatabaseException e) {
      // It arrives unwrapped, and with the balances rolled back, because ejb-jar.xml says so.
      if (UNIQUE_VIOLATION.equals(e.sqlState())) {
        throw new Refusal(CONFLICT, "An earlier transfer has reference " + order.reference() + ".");
      }
      throw e;
    }
  }
}
