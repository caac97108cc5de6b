package dev.sluice.cli;

import dev.sluice.cli.Problem.Kind;
import dev.sluice.internal.base.Durations;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.remote.JMXConnector;

/**
 * The instances of one command. It calls all of them at once, since JMX has no timeout of its own
 * and one frozen JVM must hold up neither the others nor a script. A call that fails becomes a
 * {@link Problem}. Only the command's thread calls its methods.
 */
final class Fleet {
  /** A call to another JVM. */
  interface Call<T, R> {
    R on(T target) throws IOException, JMException, Problem;
  }

  /** A call that returns nothing. */
  interface Action {
    void on(RemotePool pool) throws IOException, JMException;
  }

  private final Duration timeout;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, JMXConnector> connectors = new ConcurrentHashMap<>();
  private final List<Problem> problems = new ArrayList<>();

  /** The instances that have failed to answer, which are not waited for again. */
  private final Set<String> lost = new HashSet<>();

  Fleet(Duration timeout) {
    this.timeout = timeout;
  }

  List<Problem> problems() {
    return List.copyOf(problems);
  }

  void report(Problem problem) {
    problems.add(problem);
    if (problem.kind == Kind.UNREACHABLE) {
      lost.add(problem.instance);
    }
  }

  /** Connects to each instance, and returns its pools. An instance that fails has no entry. */
  List<Map.Entry<String, List<RemotePool>>> connect(
      List<Instance> instances, Map<String, ?> environment) throws InterruptedException {
    return callEach(
        instances,
        Instance::name,
        instance -> {
          JMXConnector connector;
          try {
            connector = instance.connect(environment);
          } catch (SecurityException e) {
            throw new Problem(Kind.UNREACHABLE, instance.name(), "the login failed: " + cause(e));
          }
          connectors.put(instance.name(), connector);
          return Map.entry(
              instance.name(),
              RemotePool.allIn(instance.name(), connector.getMBeanServerConnection()));
        });
  }

  /** Returns the results of the calls that succeeded, in order. */
  <R> List<R> ask(List<RemotePool> pools, Call<RemotePool, R> call) throws InterruptedException {
    return callEach(pools, RemotePool::instance, call);
  }

  /** Returns the pools on which the action succeeded. */
  List<RemotePool> tell(List<RemotePool> pools, Action action) throws InterruptedException {
    return ask(
        pools,
        pool -> {
          action.on(pool);
          return pool;
        });
  }

  /** Closes the connections, each of which has a thread in its server. The work is done by now. */
  void disconnect() throws InterruptedException {
    callEach(
        connectors.entrySet(),
        Map.Entry::getKey,
        each -> {
          each.getValue().close();
          return each;
        });
    threads.shutdownNow();
  }

  private <T, R> List<R> callEach(
      Collection<T> all, Function<T, String> instanceOf, Call<T, R> call)
      throws InterruptedException {
    List<T> targets = all.stream().filter(each -> !lost.contains(instanceOf.apply(each))).toList();
    List<Future<R>> answers =
        threads.invokeAll(
            targets.stream().<Callable<R>>map(each -> () -> call.on(each)).toList(),
            timeout.toNanos(),
            TimeUnit.NANOSECONDS);
    List<R> results = new ArrayList<>();
    for (int i = 0; i < targets.size(); i++) {
      String instance = instanceOf.apply(targets.get(i));
      try {
        results.add(answers.get(i).get());
      } catch (CancellationException e) {
        report(
            new Problem(
                Kind.UNREACHABLE,
                instance,
                "no answer within " + Durations.format(timeout.toNanos())));
      } catch (ExecutionException e) {
        report(explain(instance, Objects.requireNonNull(e.getCause())));
      }
    }
    return results;
  }

  private static Problem explain(String instance, Throwable failure) {
    if (failure instanceof Problem problem) {
      return problem;
    } else if (failure instanceof IOException) {
      return new Problem(Kind.UNREACHABLE, instance, "cannot be reached: " + cause(failure));
    } else if (failure instanceof InstanceNotFoundException) {
      return new Problem(Kind.NO_SUCH_POOL, instance, "the pool has gone: " + cause(failure));
    }
    return new Problem(Kind.REFUSED, instance, "refused: " + cause(failure));
  }

  /** RMI wraps a plain cause, such as a refused connection, in several layers. */
  private static String cause(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return Objects.requireNonNullElse(root.getMessage(), root.toString());
  }
}
