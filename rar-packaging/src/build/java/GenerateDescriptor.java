import dev.sluice.internal.config.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Writes {@code ra.xml} with a property for each setting. Its arguments are the template, the
 * target and Sluice's version.
 */
public final class GenerateDescriptor {
  /**
   * Every property is text, so that Sluice and not the server reads it and names a mistake. None
   * has a value, since a console would copy that into each pool, and so keep today's default for
   * good.
   */
  private static final String PROPERTY =
      """
      <config-property>
        <description>%s</description>
        <config-property-name>%s</config-property-name>
        <config-property-type>java.lang.String</config-property-type>
        <config-property-confidential>%s</config-property-confidential>
      </config-property>
      """;

  private GenerateDescriptor() {}

  public static void main(String[] args) throws IOException {
    StringBuilder properties = new StringBuilder();
    for (Setting setting : Setting.values()) {
      String fallback = setting.defaultValue();
      String text =
          setting.description() + (fallback.isEmpty() ? "" : " Default: " + fallback + ".");
      properties.append(
          PROPERTY.formatted(
              text.replace("&", "&amp;").replace("<", "&lt;"), setting, setting.isConfidential()));
    }
    Path target = Path.of(args[1]);
    Files.createDirectories(target.getParent());
    Files.writeString(
        target,
        Files.readString(Path.of(args[0]))
            .replace("<!-- version -->", args[2])
            .replace("<!-- properties -->", properties.toString().indent(8).strip()));
  }
}
