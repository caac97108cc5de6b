package dev.sluice.it.example;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Request;
import com.microsoft.playwright.assertions.LocatorAssertions;
import com.microsoft.playwright.options.BoundingBox;
import dev.sluice.it.browser.Chromium;
import dev.sluice.it.harness.Build;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/**
 * The example's page in one tab. Closing it checks that it ran cleanly, on nothing from outside.
 */
public final class PoolPage implements AutoCloseable {
  private static final int HEIGHT = 720;

  private final Page tab;
  private final URI root;
  private final int width;
  private final List<Request> requests = new ArrayList<>();
  private final List<String> scriptErrors = new ArrayList<>();

  /** Opens it at that width, and waits until it shows an idle pool. */
  public PoolPage(Chromium chromium, URI root, int width) {
    this.root = root;
    this.width = width;
    tab = chromium.newPage();
    tab.setViewportSize(width, HEIGHT);
    tab.onRequest(requests::add);
    tab.onPageError(scriptErrors::add);
    tab.navigate(root.toString());
    assertThat(stat("inUse")).hasText("0");
  }

  public Page tab() {
    return tab;
  }

  public Locator find(String selector) {
    return tab.locator(selector);
  }

  public Locator stat(String name) {
    return find("[data-stat=" + name + "]");
  }

  public Locator status() {
    return find("#status");
  }

  public Locator field(String limit) {
    return tab.getByLabel(limit, new Page.GetByLabelOptions().setExact(true));
  }

  public Locator message(String limit) {
    return find("#" + limit + "-message");
  }

  public Locator showMe(String limit) {
    return find("[data-lesson=" + limit + "]");
  }

  /** Types over a field as a person does, key by key, and presses Enter. */
  public void enter(String limit, String text) {
    field(limit).press("Control+a");
    tab.keyboard().press("Delete");
    tab.keyboard().type(text);
    tab.keyboard().press("Enter");
  }

  public void save(String limit, String text) {
    enter(limit, text);
    assertThat(message(limit)).hasText("Saved.");
  }

  /**
   * Clicks near the top right of a part, and holds the button down until the page has been updated.
   */
  public void clickSlowly(Locator part) {
    part.scrollIntoViewIfNeeded();
    BoundingBox box = part.boundingBox();
    tab.mouse().move(box.x + box.width - 4, box.y + 4);
    tab.mouse().down();
    awaitAFreshView();
    tab.mouse().up();
  }

  public void awaitTheDrill() {
    assertThat(find("#burst")).hasAttribute("aria-disabled", "false");
  }

  /** Waits until the page has shown an answer that it asked for after this call. */
  public void awaitAFreshView() {
    // It asks again only after it has shown the last answer.
    for (int i = 0; i < 2; i++) {
      tab.waitForRequest("**/live", () -> {});
    }
  }

  /** Returns the bodies of the changes that it has sent. */
  public List<String> changesSent() {
    return requests.stream()
        .filter(request -> request.url().endsWith("/limits"))
        .map(Request::postData)
        .toList();
  }

  public void assertWhollyInView(Locator part) {
    assertThat(part).isInViewport(new LocatorAssertions.IsInViewportOptions().setRatio(0.99));
  }

  public void assertNothingIsCutOffAtTheSide() {
    assertThat(
            tab.evaluate(
                """
                [...document.querySelectorAll("html, .card, pre, td, dl, p")]
                    .filter(each => each.scrollWidth > each.clientWidth).map(each => each.outerHTML.slice(0, 60))
                """))
        .isEqualTo(List.of());
  }

  /** Writes {@code target/screenshots/<name>-<width>.png}. */
  public void screenshot(String name) {
    tab.screenshot(
        new Page.ScreenshotOptions()
            .setFullPage(true)
            .setPath(Build.target().resolve("screenshots/%s-%d.png".formatted(name, width))));
  }

  @Override
  public void close() {
    tab.close();
    assertThat(scriptErrors).isEmpty();
    assertThat(requests).map(Request::url).allMatch(url -> url.startsWith(root.toString()));
  }
}
