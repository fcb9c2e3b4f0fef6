package weft.runtime;

import java.util.List;

/**
 * The options that choose among a model's classes.
 *
 * @param <O> the class itself, which each setter returns
 */
public interface ClassFilter<O> {
  /** See {@link NamedOptions#setOption}. */
  O setOption(String name, String value);

  /** The language of the display names, if the model has any. The default is "en". */
  default O setDisplayNamesLocale(String locale) {
    return setOption("display_names_locale", NamedOptions.quoted(locale));
  }

  /** The most to give, the likeliest first. The default, -1, gives all. */
  default O setMaxResults(int most) {
    return setOption("max_results", Integer.toString(most));
  }

  /** Lower scores are left out. By default, the model's metadata decides. */
  default O setScoreThreshold(float least) {
    return setOption("score_threshold", Float.toString(least));
  }

  /** If there are any, only the classes with these labels are given. */
  default O setCategoryAllowlist(List<String> labels) {
    return setOption("category_allowlist", NamedOptions.quoted(labels));
  }

  /** The classes with these labels are left out. It excludes an allowlist. */
  default O setCategoryDenylist(List<String> labels) {
    return setOption("category_denylist", NamedOptions.quoted(labels));
  }
}
