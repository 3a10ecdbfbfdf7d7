- rule: bytes-as-text
  rename: {FROM_HEX: unhex, FROM_BASE64: unbase64, TO_BASE64: base64}
  why: These have other names there.
  source: sql_functions/scalar_functions/string_functions/base64.md
  examples:
    - >-
      SELECT FROM_HEX('00fF') AS a, FROM_HEX('abc') AS b, FROM_BASE64('/+A=') AS c,
      FROM_BASE64('YQ') AS d, TO_BASE64(SHA512('a')) AS e

- rule: code-points-as-bytes
  match: CODE_POINTS_TO_BYTES(:codes)
  write: >-
    if(exists(:codes, @code -> @code is null), null, unhex(array_join(transform(:codes, @code -> lpad(hex(@code), 2, '0')), '')))
  why: The Lakehouse makes bytes only from text, so they go through hexadecimal.
  examples:
    - SELECT CODE_POINTS_TO_BYTES([0, 65, 255]) AS a, CODE_POINTS_TO_BYTES([1, NULL]) AS b

- rule: invalid-utf8
  match: SAFE_CONVERT_BYTES_TO_STRING(:bytes)
  write: cast(:bytes as string)
  level: review
  why: BigQuery turns bytes that are not UTF-8 into U+FFFD. The Lakehouse does not say what it does.
  advice: If the bytes may be invalid, test them with is_utf8.
  examples:
    - SELECT SAFE_CONVERT_BYTES_TO_STRING(FROM_HEX('c3a9')) AS a

- rule: base32
  manual: TO_BASE32 FROM_BASE32
  why: The Lakehouse has no base 32.
  advice: Use hex or base64 if nothing else reads the text, or else an external function.
  examples:
    - SELECT TO_BASE32(FROM_HEX('ff')) AS a

- rule: farm-fingerprint
  manual: FARM_FINGERPRINT
  why: The Lakehouse has no FarmHash, and any other hash gives other keys and other samples.
  advice: >-
    Use murmurhash3_64 and rebuild every table that stores the key. To keep the values, register
    FarmHash's Fingerprint64 as an external function.
  examples:
    - SELECT FARM_FINGERPRINT('a') AS a

- rule: url-host
  match: NET.HOST(:url)
  write: >-
    nullif(regexp_extract(:url, r'^\s*(?:(?:[a-zA-Z][a-zA-Z0-9+.-]*:)?//)?(?:[^/?#\\]*@)?(\[[^\]/?#]*\]|[^:/?#\\]*?)(?:[:/?#\\]|\s*$)', 1), '')
  why: parse_url needs a scheme, where NET.HOST also reads a bare host name.
  examples:
    - >-
      SELECT NET.HOST(url) AS a FROM UNNEST(['https://User:pw@WWW.Example.com:80/a?b=@c',
      ' example.com ', '//a.b/c', 'http://[::1]:80/', 'mailto:?to=x', r'x\y', '', '/path', NULL]) url

- rule: public-suffix
  manual: NET.REG_DOMAIN NET.PUBLIC_SUFFIX
  why: These read the public suffix list, which the Lakehouse does not have.
  advice: Load the list from publicsuffix.org as a seed, and join each host to its longest suffix.
  examples:
    - SELECT NET.REG_DOMAIN('www.example.co.uk') AS a

- rule: ip-address
  forms:
    - match: NET.IPV4_TO_INT64(NET.IP_FROM_STRING(:text))
      write: ipv4_string_to_num(:text)
    - match: NET.IPV4_TO_INT64(NET.SAFE_IP_FROM_STRING(:text))
      write: >-
        ipv4_string_to_num(if(:text rlike r'^((25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(25[0-5]|2[0-4]\d|1?\d?\d)$', :text, null))
    - match: NET.IP_TO_STRING(NET.IPV4_FROM_INT64(:number))
      write: ipv4_num_to_string(:number & 4294967295)
    - match: NET.IPV4_TO_INT64(:bytes)
      write: bigint(conv(hex(:bytes), 16, 10))
    - match: NET.IPV4_FROM_INT64(:number)
      write: unhex(lpad(hex(:number & 4294967295), 8, '0'))
    - manual: NET.IP_FROM_STRING NET.SAFE_IP_FROM_STRING NET.IP_TO_STRING NET.IP_NET_MASK NET.IP_TRUNC
  why: The Lakehouse holds an IPv4 address as a number, and only an IPv6 address as bytes.
  advice: >-
    Use ipv4_string_to_num or ipv6_string_to_num and their inverses, or test a network with
    is_ip_address_in_range(address, cidr).
  examples:
    - SELECT NET.IPV4_TO_INT64(NET.IPV4_FROM_INT64(n)) AS a FROM UNNEST([1, -1, 3232235777]) AS n
    - SELECT NET.IP_TRUNC(NET.IP_FROM_STRING('10.1.2.3'), 16) AS a
