package dev.sluice.it.databases.telemetry;

import dev.sluice.Conn;
import dev.sluice.Database;
import jakarta.annotation.Resource;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Added to the example by its test: the ways in which an application misuses its pool. */
@WebServlet("/fault/*")
public class FaultServlet extends HttpServlet {
  private static final long serialVersionUID = 1L;
  private static final Queue<Conn> LEAKED = new ConcurrentLinkedQueue<>();

  @Resource(lookup = "java:app/jdbc/bank")
  private Database db;

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    switch (request.getPathInfo()) {
      case "/leak" -> LEAKED.add(db.conn());
      case "/mend" -> LEAKED.forEach(Conn::close);
      case "/slow" -> db.exec("select pg_sleep(1.5)");
      case "/brief" -> db.exec("select pg_sleep(0.1)");
      default -> throw new ServletException("No such fault");
    }
  }
}
