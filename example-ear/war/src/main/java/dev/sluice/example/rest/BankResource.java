package dev.sluice.example.rest;

import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;

import dev.sluice.example.bank.Account;
import dev.sluice.example.bank.Bank;
import dev.sluice.example.bank.Details;
import dev.sluice.example.bank.Reference;
import dev.sluice.example.bank.Statement;
import dev.sluice.example.bank.StatementReport;
import dev.sluice.example.bank.Teller;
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
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** Accounts, statements and transfers. */
@Path("/")
@Produces(APPLICATION_JSON)
@ApplicationScoped
public class BankResource {
  @Inject private Bank bank;
  @Inject private Teller teller;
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
    JsonBody body = new JsonBody(json, "from", "to", "amount", "reference", "note", "tags");
    long from = body.wholeNumber("from");
    long to = body.wholeNumber("to");
    BigDecimal amount = body.decimal("amount");
    String text = body.optionalText("reference");
    Reference reference = text == null ? null : new Reference(text);
    String note = body.optionalText("note");
    List<String> tags = body.optionalTexts("tags");
    Details details = note == null && tags.isEmpty() ? null : new Details(note, tags);
    long id = teller.transfer(new Transfer(from, to, amount, reference, details));
    return Response.status(Response.Status.CREATED).entity(Map.of("id", id)).build();
  }
}
